"""The chooser of the project's comparisons."""

from narm_core.compare.plan import Plan
from narm_core.compare.tabulating import plan_title
from narm_ui.rules.controls import Choice
from narm_ui.widgets.text import as_rich_text
from narm_ui.workspace import Workspace


class ComparisonChoice(Choice):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("")
        self._workspace = workspace
        self.setAccessibleName(self.tr("Experiment shown"))
        self.setPlaceholderText(self.tr("No experiment yet"))
        self.activated.connect(self._show)

    def list_comparisons(self, under_way: Plan | None) -> None:
        """The newest comes first. One that is under way is named, and cannot be left."""
        kept, shown = self._workspace.comparisons, self._workspace.shown_comparison
        plans = [comparison.plan for comparison in kept]
        chosen = kept.index(shown) if shown else None
        if under_way:
            plans, chosen = [*plans, under_way], len(plans)
        titles = [(f"{n + 1}. {plan_title(plan)}", n) for n, plan in enumerate(plans)]
        self.offer(reversed(titles), chosen)
        self.setToolTip(as_rich_text(self.currentText()))
        self.setEnabled(bool(kept) and not under_way)

    def _show(self) -> None:
        self._workspace.show_comparison(self._workspace.comparisons[self.currentData()])
