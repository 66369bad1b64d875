"""What every page shares: one offline file, its theme, its address, and tables that sort and filter."""

from nlusift.pages.render import write_html

__all__ = ["write_html"]
