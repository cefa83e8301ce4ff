"""Checks that a schedule and its history, as a record states them, are ones that a run makes."""

from tournaments.model.formats import STAGE_SCHEDULES, STAGED, Extension
from tournaments.model.setup import MAX_BOTS, Setup
from tournaments.model.sizes import groups_in_a_round, total_blocks
from tournaments.schedules.stage_rules import stages_problem


def has_sound_format(setup: Setup) -> bool:
    """It can raise `TypeError`, `ValueError` or `KeyError` if the setup is malformed."""
    form = setup.format
    if not form.kind.ends:
        return not (form.stages or form.extensions or form.deals)
    is_fixed = form.schedule in STAGE_SCHEDULES and not form.kind.reads_results
    rounds = [each.rounds_before for each in form.extensions]
    rounds = [0, *rounds, *([] if form.stages else [form.rounds])]
    return (
        (form.schedule == STAGED if form.stages else is_fixed)
        and form.seeding in ("", "order", "lot")
        and setup.group_size <= len(set(setup.bots)) == len(setup.bots) <= MAX_BOTS
        and set(form.challengers) <= set(setup.bots)
        and len(form.extensions) <= MAX_BOTS
        and rounds == sorted(rounds)
        and not stages_problem(setup.before_extension(0))
        and all(_is_sound(setup, index, each) for index, each in enumerate(form.extensions))
        and total_blocks(setup) > 0
        and len(form.deals) in (0, form.rounds * setup.games)
        and (not form.common_deals or form.kind.has_challengers)
        and (not form.pool or form.pool >= 2 * setup.group_size)
    )


def _is_sound(setup: Setup, index: int, extension: Extension) -> bool:
    before, after = setup.before_extension(index), setup.before_extension(index + 1)
    playing, latest = set(before.playing), {own[-1] for own in before.versions().values()}
    field, replaced = after.among(after.playing), dict(extension.replaced)
    return (
        after.bots == (*before.bots, *extension.joined)
        and set(extension.withdrawn) <= playing
        and set(extension.returned) <= latest - playing
        and replaced.keys() <= latest - set(after.playing)
        and len(set(extension.joined).intersection(replaced.values())) == len(replaced)
        and all(0 <= had <= extension.rounds_before for _, had in extension.rounds_had)
        and bool(extension.stages_before) == bool(setup.format.stages)
        and not (extension.is_early and setup.format.stages)
        and all(
            stage.schedule in STAGE_SCHEDULES and stage.rounds > 0 for stage in after.format.stages
        )
        and len(field.bots) >= setup.group_size
        and groups_in_a_round(field) > 0
    )
