from playwright.sync_api import expect


def click(page, name):
    page.get_by_role("button", name=name).click()


def pick(page, picker, option):
    page.locator(f"#{picker} input").click()
    page.get_by_role("option", name=option).click()


def upload(page, field, path):
    page.locator(f"#{field} input[type=file]").set_input_files(path)
    expect(page.locator(f"#{field} .file-preview")).to_be_visible()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value.path().read_text()
