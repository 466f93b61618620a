"""The class report: what a class got wrong, which parts worked, and what a person should look at."""

from autograder.release.report.page import report_page, write_report

__all__ = ["report_page", "write_report"]
