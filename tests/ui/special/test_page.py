from playwright.sync_api import expect


def test_tokens_with_their_roles_flags_and_file(visit):
    user = visit("special", tokenizer="speecht5-nepali")
    table = user.main.locator("table").first
    mask = table.get_by_role("row", name="<mask>").locator("td")
    expect(mask).to_contain_text(["79", "<mask>", "mask Hides a token"])
    expect(mask.locator(".flag")).to_have_text(["special", "normalized", "lstrip"])
    expect(user.main.locator(".added-tokens .legend")).to_contain_text("From speecht5-nepali.json")
    expect(table.locator('[data-token-id="82"]')).to_have_text("␣")
    user.main.get_by_role("radio", name="Marker (1)").click()
    expect(table.locator("tbody .label")).to_have_text(["<ctc_blank>"])
    user.main.get_by_role("radio", name="All (81)").click()
    user.main.get_by_placeholder("Text or id").fill("␣")
    expect(table.locator("tbody td.num")).to_have_text(["82"])


def test_a_phones_first_screen_has_every_token_and_a_wrapped_text(visit):
    user = visit("special", tokenizer=[])
    user.page.set_viewport_size({"width": 390, "height": 844})
    rows = user.main.locator(".added-tokens tbody tr")
    expect(rows.locator(".label")).to_have_text(
        ["<s>", "</s>", "<pad>", "<mask>", "<|system|>", "<|user|>", "<|assistant|>"]
    )
    for part in (rows.last.locator(".flag"), rows.last.locator(".purpose"), user.main.locator(".wrapping dd").first):
        expect(part).to_be_in_viewport(ratio=1)


def test_the_id_space_wrapping_settings_and_two_side_by_side(visit):
    user = visit("special", tokenizer=["xlmr-language-tags", "speecht5-nepali"])
    expect(user.main.locator(".run")).to_have_text(["0–3added", "4–250,000absent", "250,001–250,011added"])
    pair = user.main.locator(".wrapping dd").last.locator(".chip")
    expect(pair).to_have_text(["<s>0", "first text", "</s>2", "</s>2", "second text", "</s>2"])
    expect(user.main.get_by_role("row", name="model_max_length")).to_contain_text("512")
    marks = user.main.get_by_role("row", name="<mask>").locator("mark")
    expect(marks).to_have_text(["id 250001", "not normalized", "id 79", "normalized"])
