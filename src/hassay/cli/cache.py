"""`hassay cache`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from hassay.cli import common

if TYPE_CHECKING:
    from hassay.environments.cache_contents import Item


@click.group(invoke_without_command=True)
@click.pass_context
def cache(context: click.Context) -> None:
    """List or prune the cache of environments and downloads."""
    if context.invoked_subcommand is None:
        context.invoke(list_items)


@cache.command("list")
def list_items() -> None:
    """Show what the cache holds, with its size and last use. This is the default."""
    from datetime import datetime

    from hassay.base.cache import cache_folder
    from hassay.base.wording import some
    from hassay.environments.cache_contents import LOOSE_KINDS, Item, contents, others, size

    with common.plain_errors():
        folder = cache_folder()
        items = contents(folder)
        rows = [("What", "Size", "Last use", "Where")] if items else []
        for name, alike in _rows(items):
            first = alike[0]
            users = (Item("", path) for path in first.dependants())
            latest = datetime.fromtimestamp(max(item.last_use for item in (*alike, *users)))
            use = "unusable" if first.is_useless else f"{latest:%Y-%m-%d %H:%M}"
            place = (first.path.parent if first.what in LOOSE_KINDS else first.path).relative_to(
                folder
            )
            rows.append(
                (name, _megabytes(size(alike)), "in use" if first.is_in_use else use, str(place))
            )
        width = max((len(row[0]) for row in rows), default=0)
        for name, amount, use, where in rows:
            common.say(f"{name:{width}}  {amount:>10}  {use:16}  {where}")
        common.say(f"hassay keeps {_megabytes(size(items)) if items else 'nothing'} in {folder}")
        if rest := [str(path.relative_to(folder)) for path in others(folder, items)]:
            common.say(f"Not known to be hassay's, and so never removed: {some(rest)}")


@cache.command()
@click.option(
    "--days",
    type=click.IntRange(0, 36_500),
    default=30,
    show_default=True,
    help="Keep what was used within this many days.",
)
@click.option("--all", "everything", is_flag=True, help="Keep only what is in use now.")
@click.option("--dry-run", is_flag=True, help="Say what would go, and remove nothing.")
def prune(days: int, everything: bool, dry_run: bool) -> None:
    """Remove what has not been used lately. It is fetched again when it is needed."""
    from hassay.base.cache import cache_folder
    from hassay.environments import cache_contents

    with common.plain_errors():
        items, gone = cache_contents.contents(cache_folder()), []
        before = cache_contents.size(items)
        for item, why in cache_contents.prune(items, 0 if everything else days, dry_run):
            if why:
                common.say(f"Kept {item.what}: {why}")
            else:
                gone.append(item)
        for name, _ in _rows(gone):
            common.say(f"{'Would remove' if dry_run else 'Removed'}: {name}")
        paths = {item.path for item in gone}
        left = cache_contents.size(item for item in items if item.path not in paths)
        freed = f"{'Would free' if dry_run else 'Freed'} {_megabytes(before - left)}"
        common.say(f"{freed if gone else 'Nothing to remove'}, leaving {_megabytes(left)}")


def _rows(items: list[Item]) -> list[tuple[str, list[Item]]]:
    """Loose files are many and small, so each kind shares a row."""
    from hassay.base.wording import count
    from hassay.environments.cache_contents import LOOSE_KINDS

    rows = [(item.what, [item]) for item in items if item.what not in LOOSE_KINDS]
    for kind in LOOSE_KINDS:
        if files := [item for item in items if item.what == kind]:
            rows.append((f"{kind}, {count(len(files), 'file')}", files))
    return rows


def _megabytes(size: int) -> str:
    from hassay.base.files import MEGABYTE

    return f"{size / MEGABYTE:,.1f} MB"
