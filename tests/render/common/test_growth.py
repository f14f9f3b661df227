import re

from tok.render.common.growth import curve_chart


def test_a_logarithmic_axis_reads_in_powers_of_ten():
    chart = curve_chart([("Tokens", [(0, 9), (40, 3)])], 50_000)
    assert re.findall('class="tick"[^>]*>([^<]*)', chart) == ["0", "1", "10", "100", "1,000", "10,000"]
