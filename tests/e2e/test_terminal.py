"""The UI in a real terminal: what only a terminal can show."""

import json
import os
import re
import shutil
import signal
import unittest

from tests.support.cloud_server import CloudServer
from tests.support.failed_jobs import (
    FAILED,
    PYTHON,
    make_failed_job,
    make_job_message,
    make_launcher_log,
)
from tests.support.loopback_http import Reply
from tests.support.program import FIXTURES, make_temp_directory, parse_lines
from tests.support.sample_files import (
    SampledElement,
    encode_response,
    encode_values,
    print_element,
    replace_file,
    write_job,
)
from tests.support.tmux import Terminal, wait_until

ORDERS = "demo:orders-failed"
BUSY = r"loading|so far|searching|sorting|\d of \d+ sample"
COLOUR = re.compile(r"\x1b\[[0-9;]*\b(3[0-8]|4[0-8]|9[0-7])\b")


def is_alive(process):
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


def wait_for_orders(terminal):
    return terminal.wait_for("4 bugs", "ValueError", "Input 1 of 8", "? help", without=BUSY)


class InTmux(unittest.TestCase):
    def open_ui(self, *arguments, **options):
        return Terminal.for_test(self, *arguments, **options)

    def open_values(self, values, **options):
        path = make_temp_directory(self) / "samples"
        path.write_bytes(encode_values(values))
        terminal = self.open_ui(path, **options)
        terminal.wait_for(f" {len(values)} sample", "row 1", "? help", without=BUSY)
        return terminal

    def open_in_wrapper(self, wrapper):
        """Gives the terminal and dfpeek's process id."""
        terminal = Terminal()
        self.addCleanup(terminal.close)
        terminal.start(ORDERS, before=f"/bin/sh -c '{wrapper} echo $$ >pid; exec \"$@\"' - ")
        wait_for_orders(terminal)
        return terminal, int((terminal.directory / "pid").read_text())

    def test_quitting_gives_the_shell_back(self):
        for key in ("q", "C-c"):
            terminal = self.open_ui(ORDERS)
            wait_for_orders(terminal)
            terminal.press(key)
            terminal.wait_for("exit=0", without="ValueError")
            self.assertEqual(list(terminal.directory.iterdir()), [])

    def test_resizing_lays_the_panes_out_again(self):
        terminal = self.open_ui(ORDERS)
        self.assertNotRegex(wait_for_orders(terminal), "Root cause.*Input")
        terminal.tmux("resize-window", "-x", "20", "-y", "4")
        terminal.tmux("resize-window", "-x", "200", "-y", "50")
        terminal.wait_for("┬─ Input 1 of 8")
        wait_until(lambda: terminal.screen().split("\n")[49][193:] == "? help", terminal.screen)

    def test_a_hang_up_ends_it_even_if_no_signal_comes(self):
        # In the second case the shell that gets the signal stays, and passes nothing on.
        for wrapper in ("", 'trap "" HUP;'):
            terminal, process = self.open_in_wrapper(wrapper)
            terminal.hang_up()
            wait_until(lambda process=process: not is_alive(process), lambda: "still running")

    def test_a_signal_to_stop_or_a_crash_restores_the_terminal(self):
        for number in (signal.SIGTERM, signal.SIGABRT):
            terminal, process = self.open_in_wrapper("ulimit -c 0;")
            os.kill(process, number)
            terminal.wait_for("exit=", without="ValueError")
            terminal.type("echoed")
            terminal.wait_for("echoed")

    def test_ctrl_z_suspends_and_fg_takes_the_new_size(self):
        terminal = self.open_ui(ORDERS)
        wait_for_orders(terminal)
        terminal.press("C-z")
        terminal.wait_for("exit=", without="ValueError")
        terminal.tmux("resize-window", "-x", "200", "-y", "50")
        terminal.press("fg", "Enter")
        terminal.wait_for("┬─ Input 1 of 8")
        terminal.press("Down")
        terminal.wait_for("Input 1 of 3")

    def test_copies_reach_the_clipboard(self):
        value = {"name": "Zoë", "tags": ["a", "b"]}
        terminal = self.open_values([value])
        for keys, check in [
            (["y"], lambda text: text == "Zoë"),
            (["Enter", "j", "j", "j", "P"], lambda text: text == "value.tags[1]"),
            (["Y"], lambda text: text.startswith("{") and json.loads(text)["value"] == value),
        ]:
            terminal.press(*keys)
            wait_until(
                lambda check=check: (
                    terminal.tmux("list-buffers") and check(terminal.tmux("show-buffer"))
                ),
                terminal.screen,
            )

    def test_the_pager_gets_the_element_and_a_missing_one_is_named(self):
        pager = f"{shutil.which('cat')} >paged; echo paging; read line </dev/tty"
        terminal = self.open_values([{"note": "a\x1b[31mb"}], env={"PAGER": pager})
        terminal.press("o")
        terminal.wait_for("paging")
        terminal.press("Enter")
        terminal.wait_for("row 1")
        paged = (terminal.directory / "paged").read_text()
        self.assertEqual(json.loads(paged)["value"], {"note": "a\x1b[31mb"})
        self.assertNotIn("\x1b", paged)
        terminal = self.open_values([1], env={"PAGER": "no-such-pager"})
        terminal.press("o")
        terminal.wait_for("cannot run the pager 'no-such-pager'")

    def test_the_pager_and_the_clipboard_get_no_hidden_value(self):
        directory = make_temp_directory(self)
        write_job(directory, {"Read": [], "Send": ["Read"]}, "FAILED")
        element = print_element(repr({"email": "zelda@example.com", "kept": "Oslo"}))
        failed = SampledElement(
            element, error="ValueError: bad zelda@example.com", transform="Send"
        )
        (directory / "samples").write_bytes(encode_response({"Read.out0": [failed]}))
        pager = f"{shutil.which('cat')} >>{directory}/paged"
        terminal = self.open_ui(directory, "--redact", "email", env={"PAGER": pager})
        terminal.wait_for("Input 1 of 1", "Oslo", without=BUSY)
        # The list, the cause, the input, and the element as a tree, as stored and as hex.
        for key in ("g", "Tab", "Tab", "Enter", "v", "v"):
            terminal.press(key, "Z", "y", "Y", "o")
        terminal.press("Q")
        terminal.wait_for("exit=0")
        paged = (directory / "paged").read_text()
        names = terminal.tmux("list-buffers", "-F", "#{buffer_name}").split()
        copied = "".join(terminal.tmux("show-buffer", "-b", name) for name in names)
        for text in (paged, copied):
            self.assertIn("Oslo", text)
            self.assertIn("<redacted>", text)
            self.assertNotIn("zelda", text)
        self.assertNotIn(b"zelda".hex(" ")[:8], paged)

    def test_no_sampled_byte_is_a_control_sequence(self):
        nasty = "\x1b]0;owned\x07\x9b2J\u202e"
        shown = r"\x1b]0;owned\x07\u009b2J\u202e"
        directory = make_temp_directory(self)
        failed = SampledElement(
            print_element(repr({nasty: nasty})), error=f"ValueError: {nasty}", transform=nasty
        )
        (directory / "samples").write_bytes(encode_response({nasty: [failed]}))
        terminal = self.open_ui(directory, size=(200, 50))
        terminal.wait_for(shown, "✗1", "row 1", without=BUSY)
        for key, title in [
            ("Enter", "› Element"),
            ("1", "Root cause"),
            ("2", "─ Steps"),
            ("p", "› Profile"),
        ]:
            terminal.press(key)
            terminal.wait_for(title, shown)
        self.assertNotEqual(terminal.tmux("display", "-p", "#{pane_title}").strip(), "owned")

    def test_wide_and_combining_characters_keep_columns_straight(self):
        names = ["漢字漢字", "e\u0301e\u0301", "abcdefgh"]
        terminal = self.open_values([{"name": name, "n": "|"} for name in names])
        terminal.wait_for("漢字漢字  |", "e\u0301e\u0301        |", "abcdefgh  |")

    def test_branches_split_and_join(self):
        directory = make_temp_directory(self)
        inputs = {"A": [], "B": ["A"], "C": ["A"], "D": ["A"], "E": ["B", "D"], "F": ["C", "E"]}
        write_job(directory, inputs)
        rows = ["○     A", "├─○   B", "├─│─○ C", "○ │ │ D", "○─╯ │ E", "○───╯ F"]
        self.open_ui(directory).wait_for("".join(f"\n {row}" for row in rows))

    def test_outside_utf8_it_is_ascii(self):
        terminal = self.open_values([{"name": "Zoë"}], env={"LC_ALL": "C"})
        screen = terminal.wait_for(r"Zo\u00eb", "? help")
        self.assertTrue(screen.isascii(), screen)

    def test_themes_differ_and_no_color_has_none(self):
        def get_colored_text(*options, **env):
            terminal = self.open_ui(ORDERS, *options, env=env)
            wait_for_orders(terminal)
            return terminal.screen(colours=True)

        self.assertNotRegex(get_colored_text(NO_COLOR="1"), COLOUR)
        dark = get_colored_text("--theme", "dark")
        self.assertRegex(dark, COLOUR)
        self.assertNotEqual(dark, get_colored_text("--theme", "light"))
        self.open_ui(ORDERS, "--theme", "pink").wait_for("no theme named pink", "exit=2")

    def test_the_mouse_selects_and_scrolls(self):
        terminal = Terminal()
        self.addCleanup(terminal.close)
        terminal.start(ORDERS, "--mouse", before="TERM=xterm-256color ")
        wait_for_orders(terminal)
        terminal.type("\x1b[<0;20;5M\x1b[<0;20;5m")
        terminal.wait_for("Input 1 of 3")
        terminal.type("\x1b[<0;32;2M\x1b[<0;32;2m")
        terminal.wait_for("All steps", "row 1", without=BUSY)
        terminal.type("\x1b[<65;32;9M")
        terminal.wait_for("row 4")

    def test_a_key_sends_little(self):
        texts = [f"{n * 7919:x}" * 9 for n in range(500)]
        terminal = self.open_values([{"n": n, "text": text} for n, text in enumerate(texts)])
        terminal.press(*["j"] * 30)
        terminal.wait_for("row 31", *(text[:20] for text in texts[16:31]))
        sent = terminal.directory / "sent"
        terminal.tmux("pipe-pane", f"{shutil.which('cat')} >{sent}")
        terminal.press("j")
        terminal.wait_for("row 32")
        terminal.press("y")
        wait_until(lambda: sent.exists() and b"]52;" in sent.read_bytes(), terminal.screen)
        self.assertLess(sent.read_bytes().index(b"\x1b]52;"), 600)

    def test_new_samples_of_a_running_job_leave_the_cursor_where_it_is(self):
        directory = make_temp_directory(self)
        write_job(directory, {"Read": []}, "RUNNING")
        replace_file(directory / "a", encode_values([{"n": n} for n in (50, 30, 40)]))
        terminal = self.open_ui(directory, "--pcollection", "Read.out0")
        terminal.wait_for("3 samples · following", "row 1", without=BUSY)
        terminal.press("s")
        terminal.wait_for("n ↑", without=BUSY)
        terminal.press("j")
        terminal.wait_for("row 2")
        replace_file(directory / "a", encode_values([{"n": n} for n in (50, 10, 30, 40, 20)]))
        terminal.wait_for("5 samples", "row 4", without=BUSY)
        terminal.press("y")
        terminal.wait_for("clipboard: 40")

    def test_an_export_ends_while_the_job_is_followed(self):
        directory = make_temp_directory(self)
        write_job(directory, {"Read": []}, "RUNNING")
        terminal = self.open_ui(directory, "--pcollection", "Read.out0")
        terminal.wait_for("0 samples · following")
        replace_file(directory / "a", encode_values([1, 2]))
        terminal.wait_for("2 samples", "row 1", without=BUSY)
        # The refresh that brings this finds no file to wait for.
        write_job(directory, {"Read": []}, "DRAINING")
        terminal.wait_for("DRAINING")
        terminal.press("x", "Tab", "Enter")
        terminal.wait_for("Saved 2 samples")

    def test_a_megabyte_element_can_be_read_to_its_end(self):
        terminal = self.open_values(
            [{"id": n, "text": "x" * 1_000_000 + f"end{n}"} for n in range(8)]
        )
        terminal.press("G", "Enter", "/")
        terminal.type("end7")
        terminal.wait_for('end7"')

    def test_a_lone_pcollection_gets_its_columns_however_late_it_comes(self):
        directory = make_temp_directory(self)
        write_job(directory, {}, "RUNNING")
        terminal = self.open_ui(directory)
        terminal.wait_for("Verdict", "0 samples · following")
        terminal.press("3")
        terminal.wait_for("All steps", "0 samples · following")
        replace_file(directory / "a", encode_values([{"port": "Oslo", "kg": 140}]))
        terminal.wait_for("port   kg", "Oslo  140")
        replace_file(directory / "b", encode_values([{"n": 1}], "Other.out0"))
        terminal.wait_for("PCollection", "Other.out0", '{port: "Oslo", kg: 140}')

    def test_a_commands_table_shows_a_payload_as_text(self):
        path = make_temp_directory(self) / "samples"
        path.write_bytes(encode_values([{"data": b"wave 1.7"}]))
        self.open_ui("samples", path).wait_for('{data: b"wave 1.7"}', "exit=0")

    def test_a_narrow_table_gives_an_exception_a_line_of_its_own(self):
        self.open_ui("exceptions", "demo:parcels").wait_for(
            "AssignRouteFn.java:22", "no tariff for service 'SAME_DAY'", "exit=0"
        )

    def test_samples_can_come_on_standard_input(self):
        terminal = Terminal()
        self.addCleanup(terminal.close)
        (terminal.directory / "in").write_bytes(encode_values(["piped"]))
        terminal.start("-", before="<in ")
        terminal.wait_for("piped")
        terminal.press("q")
        terminal.wait_for("exit=0")

    def test_a_source_that_cannot_be_opened_is_an_error_in_the_shell(self):
        cloud = CloudServer.for_test(self)
        self.open_ui("no-such-job", env=cloud.env).wait_for("no-such-job", "exit=1")
        cloud.denied.add("dataflow.jobs.list")
        self.open_ui(env=cloud.env, size=(200, 50)).wait_for("dataflow.jobs.list", "exit=4")

    def test_a_terminal_that_cannot_draw_and_a_bad_baseline_are_errors(self):
        terminal = Terminal()
        self.addCleanup(terminal.close)
        terminal.start(ORDERS, before="TERM=dumb ")
        terminal.wait_for("terminal of type 'dumb'", "exit=1")
        self.open_ui(ORDERS, "--baseline", "./none").wait_for("cannot open ./none", "exit=1")

    def test_a_damaged_file_is_named_and_the_rest_shows(self):
        directory = make_temp_directory(self)
        (directory / "whole").write_bytes(encode_values(["kept"]))
        (directory / "cut").write_bytes(encode_values(range(50))[:-20])
        terminal = self.open_ui(directory, size=(200, 70))
        terminal.wait_for("partial")
        terminal.press("5")
        terminal.wait_for("Not everything could be read", str(directory / "cut"))

    def test_a_job_without_an_exception_leads_with_its_error(self):
        cloud = CloudServer.for_test(self, fixtures=[])
        text = "Workflow failed. Causes: Project demo-project has insufficient quota(s)."
        error = {
            "time": "2026-03-02T09:16:00Z",
            "messageImportance": "JOB_MESSAGE_ERROR",
            "messageText": text,
        }
        resource = {
            "id": "2026-03-02_01_15_09-1",
            "currentState": "JOB_STATE_FAILED",
            "createTime": "2026-03-02T09:15:00Z",
        }
        job = cloud.add_job(resource, messages=[error])
        self.open_ui(job.id, env=cloud.env).wait_for("─ Error", "insufficient quota(s)")

    def test_a_failed_launch_opens_on_the_launchers_exception(self):
        cloud = CloudServer.for_test(self)
        job = cloud.add_job(
            make_failed_job(), messages=[make_job_message(FAILED)], logs=make_launcher_log(PYTHON)
        )
        self.open_ui(job.id, env=cloud.env).wait_for("KeyError: 'orders'", "main.py:12")

    def test_from_a_projects_jobs_to_a_cause_and_the_previous_run(self):
        terminal = self.open_ui(env=CloudServer.for_test(self).env)
        terminal.wait_for("demo-project", "7 jobs", without="loading")
        terminal.press("/", *"failed", "Space", *"orders", "Enter", "Enter")
        wait_for_orders(terminal)
        terminal.press("c")
        terminal.wait_for(" old  ", "  DONE", "New exceptions")
        terminal.press("q", "q", "r")
        terminal.wait_for("7 jobs", without="loading")

    def open_before_its_start(self, state, has_launcher=False):
        """Gives the terminal, and a function after which the job has run and failed."""
        cloud = CloudServer.for_test(self, fixtures=["orders-failed"])
        job = cloud.fixtures["orders-failed"]
        ended = dict(job.resource)
        job.resource["currentState"] = f"JOB_STATE_{state}"
        del job.resource["pipelineDescription"], job.resource["environment"]
        if has_launcher:
            launches = "gs://demo-temp/launcher"
            job.resource["environment"] = {"tempStoragePrefix": launches}
            cloud.put(f"{launches}/template_launches/{job.id}/console_logs", b"Pulling image\n")
        terminal = self.open_ui(job.id, env=cloud.env, size=(120, 40))
        terminal.wait_for(state, "0 samples", "following")
        return terminal, lambda: job.resource.update(ended)

    def test_a_queued_job_gets_its_steps_and_samples(self):
        terminal, finish = self.open_before_its_start("QUEUED")
        terminal.press("2")
        finish()
        expected = parse_lines((FIXTURES / "orders-failed" / "expected.jsonl").read_text())
        terminal.wait_for("FAILED", "WriteDeadLetters", f"{len(expected)} samples", without=BUSY)
        terminal.press("1")
        wait_for_orders(terminal)

    def test_a_launching_job_gets_its_graph_once_the_prompt_is_closed(self):
        terminal, finish = self.open_before_its_start("PENDING", has_launcher=True)
        terminal.type("/typed")
        terminal.wait_for("typed")
        finish()
        terminal.wait_for("FAILED")
        terminal.type(" quietly")
        terminal.wait_for("typed quietly")
        terminal.press("Escape")
        wait_for_orders(terminal)
        terminal.press("2")
        terminal.wait_for("WriteDeadLetters")

    def test_keys_answer_while_the_network_does_not(self):
        cloud = CloudServer.for_test(self)
        job = cloud.fixtures["orders-failed"]

        def delay_samples(request):
            is_sample = request.kind == "download" and job.id in request.path
            return Reply(mishap="stall") if is_sample else None

        cloud.intercept = delay_samples
        terminal = self.open_ui(job.id, env=cloud.env)
        terminal.wait_for("orders-nightly", "loading")
        terminal.press("2")
        terminal.wait_for("WriteDeadLetters", "loading")
        cloud.intercept = lambda request: None
        for connection in list(cloud.connections):
            cloud.loop.call_soon_threadsafe(connection.transport.abort)
        expected = parse_lines((FIXTURES / "orders-failed" / "expected.jsonl").read_text())
        terminal.wait_for(f"{len(expected)} samples", without="loading")
