"""`clean`"""

from ..host import locks
from ..provision import cache_size
from . import options


def clean(dry_run: options.DryRun = False) -> None:
    """Free the builds, environments and downloads in the cache. Raw runs and reports stay."""
    from tabulate import tabulate  # No command that plans needs it.

    with locks.hold_cache(), locks.hold_host():
        parts = cache_size.removable()
        sizes = dict.fromkeys((str(part.parent) for part in parts), 0)
        for part, size in cache_size.sizes_of(parts).items():
            sizes[str(part.parent)] += size
        if not dry_run:
            cache_size.remove(parts)
    sizes["would be freed" if dry_run else "freed"] = sum(sizes.values())
    rows = [(f"{size / 2**20:,.0f} MiB", what) for what, size in sizes.items()]
    print(tabulate(rows, tablefmt="plain", colalign=["right"]))
