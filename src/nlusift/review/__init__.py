"""Rows for people to settle: a page for picks, a page for an audit, and a spreadsheet."""

from nlusift.review.page import Issue, Topic, write_audit_page, write_picks_page
from nlusift.review.sheet import write_picks_sheet

__all__ = ["Issue", "Topic", "write_audit_page", "write_picks_page", "write_picks_sheet"]
