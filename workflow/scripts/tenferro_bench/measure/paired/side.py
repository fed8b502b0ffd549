"""One side of a comparison: a worker that runs only in its turn, in a new link order per pair."""

import shutil
from dataclasses import replace
from pathlib import Path

from ...build.link_orders import LinkOrders
from ..recorder import Recorder


class Side:
    def __init__(
        self, index: int, recorder: Recorder, link_orders: LinkOrders | None, scratch: Path
    ) -> None:
        self.index, self.worker, self.is_built = index, recorder.worker, bool(recorder.built)
        self.link_order: int | None = None
        self.link_orders = link_orders
        self.alone = False
        """Whether all of its rows need the other side's process to be gone."""
        self._copy = (self.worker.launch.copies_in or scratch.absolute()) / f"worker{index:03}"

    def next_link_order(self) -> None:
        if self.link_orders:
            binary = self.link_orders.take()
            # A copy, so that neither side's file has had longer to settle in memory.
            self._copy.parent.mkdir(parents=True, exist_ok=True)
            self._copy.unlink(missing_ok=True)
            shutil.copy(binary, self._copy)
            self.link_order = int(binary.name)
            command = list(self.worker.launch.command)
            command[self.worker.launch.program_at] = str(self._copy)
            self.worker.launch = replace(self.worker.launch, command=tuple(command))
