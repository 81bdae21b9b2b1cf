"""`knnlab mark` as a teacher uses it: a real server, and a real browser."""

import http.client
import json
import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from browsers import chromium, jupyter_environment
from classroom import cell, read_csv

RUBRIC = "\n\n<!-- rubric -->\n- The cause (1)\n- An example (1)"


@pytest.fixture(scope="module")
def browser():
    with chromium() as one:
        yield one


@pytest.fixture
def start(room):
    """Return a function that starts `knnlab mark`, for a user whose Jupyter has no token."""
    book = json.loads(room.source.read_bytes())
    book["cells"][6]["source"] += RUBRIC
    room.source.write_text(json.dumps(book), encoding="utf-8")
    room.hand_in(
        {"jupyter_server_config.json": {"ServerApp": {"token": ""}}}, room.folder / "CONFIG"
    )
    environment = jupyter_environment(room.folder) | {"JUPYTER_TOKEN": ""}
    with ExitStack() as stack:

        def start():
            command = [sys.executable, "-m", "knnlab", "mark", room.out, "--no-launch"]
            server = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
            stack.enter_context(server)
            stack.callback(server.kill)
            return server, re.search(r"http\S+", server.stdout.readline())[0]

        yield start


@pytest.fixture
def tab(browser):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:

        def tab(address):
            page = context.new_page()
            page.goto(address)
            page.wait_for_selector("#notebook .work")
            return page

        yield tab


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_selector("#notebook .work")


def saved(room, page):
    """Return the marks and comments on the disk, once the page says that they are there."""
    page.wait_for_selector("#saved:text-is('Saved')")
    marks = json.loads((room.out / "screen.json").read_bytes())
    rows = [row for row in read_csv(room.out / "marks.csv") if row["key"] in marks]
    return {
        (row["student"], row["question"][-1]): (marks[key]["value"], marks[key]["comment"])
        for row in rows
        for key in [row["key"]]
    }


@pytest.mark.slow
def test_a_class_is_marked_with_keys(room, start, tab):
    firsts = {
        "s01": "Mine, by s01.",
        "s02": "Other.",
        "s03": "Same.",
        "s04": "Same.",
        "s05": "Same.",
    }
    room.hand_in({f"{s}.ipynb": room.notebook(s, text, "") for s, text in firsts.items()})
    room.grade()
    server, address = start()
    page = tab(address)
    assert page.get_by_text("s01").count() >= 4
    press(page, "h")
    assert page.get_by_text(re.compile("s0[1-5]")).count() == 0
    press(page, "h", "1", "Shift+Digit2", "c")

    # While an input method composes, its digits and its Enter are not the screen's.
    session = page.context.new_cdp_session(page)
    session.send("Input.imeSetComposition", {"text": "hen", "selectionStart": 3, "selectionEnd": 3})
    for code in ("Digit1", "Enter"):
        key = {"type": "rawKeyDown", "key": "Process", "code": code, "windowsVirtualKeyCode": 229}
        session.send("Input.dispatchKeyEvent", key)
    session.send("Input.insertText", {"text": "很好"})
    assert page.inner_text("#who") == "s01"
    press(page, "Enter", "Enter")  # the second passes over s02
    press(page, "g", "a", "0", "Enter", "f", "q")
    assert saved(room, page) == {
        ("s01", "1"): (1.5, "很好"),
        ("s03", "1"): (2, "很好"),
        ("s04", "1"): (0, ""),
        ("s05", "1"): (2, "很好"),
    }

    page.reload()
    page.wait_for_selector("#who:text-is('s02')")
    press(page, "Shift", "2", "Enter", "7", "Enter")  # the second question has no rubric
    assert page.is_hidden("#done") and saved(room, page)["s01", "2"] == (None, "")
    press(page, "Backspace", "0", ".", "5")
    assert page.is_visible("#done")
    page.click("#finish")
    assert server.wait(60) == 0 and "up to date" in server.stdout.read()
    totals = [row["total"] for row in read_csv(room.out / "totals.csv")]
    assert totals == ["8", "7.5", "8.5", "6.5", "8.5"]


@pytest.mark.slow
def test_a_slip_of_the_keys_can_be_taken_back_and_a_refused_mark_leaves_none(room, start, tab):
    room.hand_in({"li.ipynb": room.notebook("s01")})
    room.grade()
    page = tab(start()[1])
    press(page, "1", "c", "O", "k", "Escape", "f", "q")
    assert saved(room, page) == {("s01", "1"): (2, "")}
    press(page, "Control+z", "Control+z")
    assert saved(room, page) == {("s01", "1"): (1, "Ok")}
    press(page, "m", "1", "5", "Escape")
    assert saved(room, page) == {("s01", "1"): (None, "Ok")}


def test_her_work_runs_nothing_and_the_server_offers_nothing_else(room, start, tab):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        script = f"window.ran = 1; fetch('{url}')"
        html = (
            f'<script>{script}</script><img src="{url}" onerror="{script}"><a href="{url}">link</a>'
            f'<style>@import "{url}"; :host, button {{ display: none }}</style>'
            f'<link rel="stylesheet" href="{url}"><iframe src="{url}"></iframe>'
            f'<meta http-equiv="refresh" content="0;url={url}"><input id="value" autofocus>'
            f'<div style="position: fixed; inset: 0; background: url({url})">cover</div>'
            '<button id="full">Full</button>'
        )
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" onload="{script}"><image href="{url}"/></svg>'
        )
        bundles = {"text/html": html, "image/svg+xml": svg, "application/javascript": script}
        outputs = [{"output_type": "display_data", "data": {k: v}} for k, v in bundles.items()]
        answer = f"$x^2$ ![a]({url}) [mine]({url})\n\n{html}{svg}"
        last = [cell("x", "code") | {"outputs": outputs}]
        room.hand_in({"li.ipynb": room.notebook("s01", answer, last=last)})
        room.grade()
        _, address = start()
        page = tab(address)
        assert page.locator("#answer math").count() == 1
        assert page.locator(".frame :is(button, input, style, a, script, iframe)").count() == 0
        page.locator("#answer").get_by_text("mine").click()
        page.locator("#notebook").get_by_text("link").last.click()
        press(page, "1")
        assert saved(room, page) == {("s01", "1"): (1, "")}

        # The second layer holds alone, for HTML that has been through no sanitiser.
        unsafe = f'<img src="{url}" onerror="{script}"><style>* {{ display: none }}</style>'
        page.evaluate(
            """html => new Promise(done => {
                const root = document.getElementById("answer").shadowRoot;
                root.innerHTML = html;
                root.firstChild.addEventListener("error", done);
            })""",
            unsafe,
        )
        assert page.evaluate("window.ran") is None and page.is_visible("#full")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()

    parts = urlsplit(address)
    cookie = {"Cookie": "; ".join(f"{c['name']}={c['value']}" for c in page.context.cookies())}

    def status(method, path, headers):
        connection = http.client.HTTPConnection(parts.netloc)
        connection.request(method, path, "{}" if method == "POST" else None, headers)
        with connection.getresponse() as reply:
            return reply.status

    assert status("GET", f"{parts.path}marks", cookie) == 200
    assert status("GET", f"{parts.path}marks", cookie | {"Host": "school.test"}) == 403
    for path in ("", "?token=", "marks", "work/k0"):
        assert status("GET", parts.path + path, {}) == 403
    for path in ("marks", "finish"):
        assert status("POST", parts.path + path, {}) == 403
        assert status("POST", parts.path + path, cookie) == 403  # without the XSRF token
    for path in ("/api/kernels", "/api/contents", "/api/terminals", "/files/record.json"):
        assert status("GET", path, cookie) in (404, 405)


@pytest.mark.slow
def test_no_mark_is_lost_to_a_kill_a_failed_save_or_a_second_tab(room, start, tab):
    room.hand_in({f"{one}.ipynb": room.notebook(one) for one in ("s01", "s02", "s03")})
    room.grade()
    server, address = start()
    page, other = tab(address), tab(address)
    press(page, "f")
    assert saved(room, page) == {("s01", "1"): (2, "")}
    press(other, "0")
    other.wait_for_selector("#refusals[open]")
    assert other.input_value("#value") == "2"
    other.close()

    obstacle = room.out / ".screen.json.part"
    obstacle.mkdir()
    press(page, "Enter", "1")
    page.wait_for_selector("#problem:has-text('NOT saved')")
    obstacle.rmdir()
    assert saved(room, page)["s02", "1"] == (1, "") and page.is_hidden("#problem")

    press(page, "Enter")
    server.kill()
    server.wait()
    press(page, "0")
    page.wait_for_selector("#problem:has-text('has stopped')")
    page.close()
    marks = saved(room, tab(start()[1]))
    assert [value for value, _ in marks.values()] == [2, 1, 0]
