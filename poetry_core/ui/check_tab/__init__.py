"""格律: does my own poem keep the rules, and how do I mend it?"""

from poetry_core.ui.check_tab.checking import Checking
from poetry_core.ui.check_tab.readings import Readings
from poetry_core.ui.panel import Page


def build(page: Page) -> None:
    Checking(page)
    Readings(page)
