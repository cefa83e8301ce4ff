"""A plan, in the words that `run` prints before it plays, and that `--dry-run` prints."""

from tournaments.execution.plan import Plan
from tournaments.model.sizes import summary
from tournaments.model.text import indent, plural
from tournaments.store.naming import display_names_for_host
from tournaments.store.reader import Store


def plan_in_words(plan: Plan, store: Store | None) -> list[str]:
    tournament, setup = plan.tournament, plan.setup
    lines = [summary(tournament.setup, tournament.duration)]
    for student in (each for each in tournament.students if each.problem):
        first, _, rest = student.problem.partition("\n")
        lines.append(f"Set aside: {student.name}: {first}\n{indent(rest[-300:], '  ')}".rstrip())
    lines += [f"Passed over: {line}" for line in tournament.passed_over]
    if store and plan.is_new and store.count():
        lines.append(f"This replaces the {plural(store.count(), 'game')} in {store.path.parent}.")
    elif store and not plan.is_new:
        naming = display_names_for_host(tournament.students).with_versions(setup.versions())
        if setup.format.extensions != store.setup.format.extensions:
            lines.append(setup.format.extensions[-1].in_words(setup.format.stages, naming.shown))
        before, after = store.setup.format.rounds, setup.format.rounds
        if after > before and not (setup.format.timed or setup.format.deals):
            lines.append(f"`rounds` is raised from {before:,} to {after:,}.")
    if plan.last_round:
        lines.append(f"This run stops after round {plan.last_round:,}.")
    return lines
