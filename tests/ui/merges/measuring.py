def smallest_svg_text(user):
    """In pixels, as the picture is scaled on the screen."""
    sizes = "texts => texts.map(text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a)"
    return min(user.main.locator("svg.tok-tree :is(text, tspan)").evaluate_all(sizes))
