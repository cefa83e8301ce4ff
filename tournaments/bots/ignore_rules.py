"""Chooses which files of a bot's folder `submit` uploads. Secrets and clutter stay at home."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from tournaments.bots.windows_files import is_manifest
from tournaments.model.bots import Program

_BUILD_SETTINGS = (".cargo", ".mvn")
"""The only hidden folders that are uploaded."""


class Ignored:
    """What git would ignore, and hidden files such as `.env`, unless `include` matches them."""

    def __init__(self, bot: Program, include: Sequence[str] = ()) -> None:
        self._folder = bot.folder
        self._included = GitIgnoreSpec.from_lines(include)
        self._needed = {Path(word) for word in (*bot.command, *bot.build)}
        self._rules_in = cache(_read_rules)
        self._above = list(self._folders_above())
        self.found: list[Path] = []
        """The files that have been left out so far."""

    def __call__(self, path: Path) -> bool:
        relative = path.relative_to(self._folder)
        if (
            is_manifest(path.name)
            or relative in self._needed
            or self._included.match_file(relative)
        ):
            return False
        hidden = any(part[0] == "." and part not in _BUILD_SETTINGS for part in relative.parts)
        if ignored := hidden or self._git_ignores(relative):
            self.found.append(relative)
        return ignored

    def in_words(self) -> str:
        """Say what has been left out, if anything has."""
        if not (names := sorted({path.parts[0] for path in self.found} - {".gitignore"})):
            return ""
        more = f" and {len(names) - 10:,} more" if len(names) > 10 else ""
        return (
            f"Hidden and ignored files are left out: {', '.join(names[:10])}{more}. If the bot "
            "needs one, add --include NAME."
        )

    def _git_ignores(self, relative: Path) -> bool:
        """Say whether git would leave the file out.

        The nearest `.gitignore` that speaks of the file decides.
        """
        path = self._folder / relative
        for folder in (*(self._folder / parent for parent in relative.parents), *self._above):
            verdict = self._rules_in(folder).check_file(path.relative_to(folder)).include
            if verdict is not None:
                return verdict
        return False

    def _folders_above(self) -> Iterator[Path]:
        """Yield the folders above the bot, up to the top of its git repository, but for one that
        ignores the whole bot.
        """
        chain = [self._folder, *self._folder.parents]
        top = next((index for index, each in enumerate(chain) if (each / ".git").exists()), 0)
        for folder in chain[1 : top + 1]:
            if not self._rules_in(folder).match_file(f"{self._folder.relative_to(folder)}/"):
                yield folder


def _read_rules(folder: Path) -> GitIgnoreSpec:
    files = filter(Path.is_file, (folder / ".git" / "info" / "exclude", folder / ".gitignore"))
    texts = (file.read_text(encoding="utf-8-sig", errors="replace") for file in files)
    return GitIgnoreSpec.from_lines("\n".join(texts).splitlines())
