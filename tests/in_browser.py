"""What the tests of the pages share."""

HOSTILE = "</script><script>alert(0)</script><img src=x onerror=alert(1)><!-- {{ 7*7 }} \u2028\"'&amp;"


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def off_screen(page):
    """The text of whatever is shown beyond the window's right edge, even inside something that scrolls."""
    return page.evaluate(
        """[...document.querySelectorAll("body *")]
            .filter((node) => node.checkVisibility() && node.getBoundingClientRect().right > innerWidth + 1)
            .map((node) => node.textContent.slice(0, 40))"""
    )


def colours(page):
    return page.evaluate("['color', 'backgroundColor'].map((name) => getComputedStyle(document.body)[name])")


def focused(page):
    return page.evaluate("document.activeElement.textContent")
