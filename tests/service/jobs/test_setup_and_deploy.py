"""Real repositories, venvs and processes, under each stand-in manager. The tests share a site."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from support.servers import Loopback, Pings, eventually
from support.site import JOBS, Site, copy_previous_release, git, path_without_the_fence

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def monitor():
    pings = Pings()
    with Loopback(pings) as server:
        pings.url = server.url + Pings.PATH
        yield pings


@pytest.fixture(scope="module", params=["launchd", "systemd"])
def site(request, tmp_path_factory, testnet, monitor):
    """Set up as an operator would, checking each step on the way."""
    if request.param == "systemd" and shutil.which("launchctl", path=path_without_the_fence()):
        pytest.skip("this machine's own launchd would win")
    site = Site(tmp_path_factory.mktemp("site"), request.param)
    untouched = site.files()
    assert "Would" in site.run("setup.sh", "--dry-run")
    site.run("setup.sh", "--check", status=1)
    assert site.files() == untouched

    env = site.checkout / ".env"
    assert "Wrote" in site.run("setup.sh")
    assert env.stat().st_mode & 0o777 == 0o600 and not site.supervisors()
    assert "BLUESKY_APP_PASSWORD" in site.run("setup.sh", status=1)

    site.fill_in_env(testnet, HEALTHCHECK_URL=monitor.url)
    untouched = site.files()
    assert site.run("setup.sh", "--dry-run").count("Would write") == 3
    site.run("setup.sh", "--check", status=1)
    assert site.files() == untouched
    with site.running():
        yield site


def packages(site):
    return subprocess.check_output(
        [site.checkout / ".venv/bin/python", "-m", "pip", "freeze"], text=True
    )


def deploys(site, commit):
    site.run("deploy.sh", "--if-changed", BLUESKY_APP_PASSWORD="must not reach the tests")
    assert site.beat().commit == commit and site.verdict().startswith("OK")


def test_setup_starts_three_jobs_and_a_second_run_changes_nothing(site):
    job_files = site.job_files()
    assert {file.stem for file in job_files} == set(JOBS)
    for secret in (site.password, Pings.PATH):
        assert not any(secret in file.read_text() for file in job_files)

    def state():
        files = (*job_files, site.checkout / ".env", *sorted(site.state.glob("*.pid")))
        return site.beat().pid, [file.stat().st_mtime_ns for file in files]

    before = state()
    assert site.run("setup.sh").count("already") == 3 and state() == before
    site.run("setup.sh", "--check")
    site.run("run.sh", "doctor")
    assert len(site.account.records()) == 1 and site.verdict().startswith("OK")
    assert httpx.get(f"http://127.0.0.1:{site.port}/api/board").json()["playing"]


def watching_every(seconds):
    """An edit that changes the watcher's job."""
    return lambda text: re.sub(r"(WATCH_EVERY_SECONDS =) \d+", rf"\1 {seconds}", text)


def test_a_push_that_changes_the_script_a_job_and_the_requirements_goes_live(site):
    before = site.shown()
    commit = site.push(
        {
            "deploy.sh": lambda text: text.replace("set -eu", "# longer now\n" * 50 + "set -eu"),
            "service/jobs/__init__.py": watching_every(240),
            "requirements.txt": lambda text: text + "six==1.16.0\n",
        }
    )
    deploys(site, commit)
    assert site.shown() == before and "six==" in packages(site)
    eventually(lambda: site.watches_every() == 240)


def test_the_watcher_deploys_and_survives_changing_its_own_job(site):
    commit = site.push({"service/jobs/__init__.py": watching_every(200)})
    eventually(lambda: site.ask("kickstart", "start", JOBS[1]))
    eventually(lambda: site.record().get("watched_at") and site.watches_every() == 200, 120)
    assert site.beat().commit == commit
    eventually(lambda: site.verdict().startswith("OK"))


@pytest.mark.parametrize(
    ("breakage", "repair", "test_runs"),
    [
        ({"failing": ""}, {"failing": None}, 1),
        (
            {"requirements.txt": lambda text: text + "./no-such-package\n"},
            {"requirements.txt": lambda text: text.replace("./no-such-package\n", "")},
            0,
        ),
    ],
    ids=["failing test", "bad requirements"],
)
def test_a_bad_push_changes_nothing_and_is_tried_once(site, monitor, breakage, repair, test_runs):
    def running():
        return site.beat().pid, git(site.checkout, "rev-parse", "HEAD"), packages(site)

    before, runs = running(), len(site.runs.read_text())
    site.push(breakage)
    assert "was not deployed" in site.run("deploy.sh", "--if-changed", status=1)
    site.run("deploy.sh", "--if-changed")
    assert running() == before and len(site.runs.read_text()) == runs + test_runs
    assert site.verdict().startswith("ATTENTION")
    monitor.await_failure("The last deploy")
    deploys(site, site.push(repair))
    monitor.await_well()


def test_a_commit_that_migrates_and_then_dies_is_rolled_back(site):
    before, good = site.shown(), site.beat().commit
    migration = "MIGRATIONS.append((1, 'CREATE TABLE later (x)'))\n"
    site.push(
        {
            "db.py": lambda text: text + migration,
            "main.py": lambda text: text.replace("scheduler.start()", "raise SystemExit(3)"),
        }
    )
    assert "no heartbeat" in site.run(
        "deploy.sh", "--if-changed", "--heartbeat-seconds", "8", status=1
    )
    assert eventually(site.beat).commit == good and site.shown() == before
    assert b"CREATE TABLE later" in b"".join(map(Path.read_bytes, site.checkout.glob("*.db*")))
    assert site.verdict().startswith("ATTENTION")
    git(site.developer, "reset", "-q", "--hard", good)  # and a force-push takes it back
    deploys(site, site.push({"note": "amended"}, "--amend"))
    assert len(site.account.records()) == 1


def test_an_unreachable_origin_a_hung_fetch_and_a_second_deploy_do_no_harm(site):
    pid = site.beat().pid
    git(site.checkout, "remote", "set-url", "origin", site.home / "gone")
    assert "could not be fetched" in site.run("deploy.sh", status=1)
    git(site.checkout, "remote", "set-url", "origin", site.origin)
    hung = site.home / "hung"
    git(site.checkout, "config", "remote.origin.uploadpack", f"touch '{hung}'; sleep 600 #")
    with site.start("deploy.sh", "--fetch-seconds", "6") as first:
        eventually(hung.exists)
        assert "already running" in site.run("deploy.sh", status=1)
        assert "no answer" in first.communicate()[0] and first.returncode == 1
    git(site.checkout, "config", "--unset", "remote.origin.uploadpack")
    assert site.beat().pid == pid and site.verdict().startswith("OK")


def test_a_deploy_killed_in_mid_switch_is_finished_by_the_next(site):
    commit = site.push({"note": "again"})
    with site.start("deploy.sh") as killed:
        eventually(lambda: JOBS[0] not in site.supervisors(), 60)
        killed.kill()
    eventually(lambda: site.verdict().startswith("ATTENTION"))
    deploys(site, commit)


def test_a_deploy_killed_in_its_tests_is_recorded_and_not_tested_again_at_once(site):
    if site.manager != "systemd":
        pytest.skip("no manager has a part in it, so once is enough")
    runs = len(site.runs.read_text())
    site.push({"out of memory": ""})
    site.run("deploy.sh", "--if-changed", status=-signal.SIGKILL)
    for _ in range(2):
        site.run("deploy.sh", "--if-changed")
    assert len(site.runs.read_text()) == runs + 1 and "killed" in site.verdict()
    deploys(site, site.push({"out of memory": None}))


def test_an_edit_made_on_the_machine_is_never_overwritten(site):
    tags = site.checkout / "hashtags.txt"
    tags.write_text("#mine\n")
    commit = site.push({"hashtags.txt": "#theirs\n"})
    assert "edits made here" in site.run("deploy.sh", status=1) and tags.read_text() == "#mine\n"
    git(site.checkout, "checkout", "hashtags.txt")
    site.run("deploy.sh")
    assert site.beat().commit == commit


def test_a_lock_that_git_left_days_ago_is_named_and_no_edit_is_blamed(site):
    lock, days_ago = site.checkout / ".git/index.lock", time.time() - 3 * 86_400
    lock.touch()
    os.utime(lock, (days_ago, days_ago))
    commit = site.push({"note": "locked"})
    for said in (site.run("deploy.sh", status=1), site.verdict()):
        assert f"rm '{lock}'" in said and "edits" not in said
    lock.unlink()
    site.run("deploy.sh")
    assert site.beat().commit == commit and site.verdict().startswith("OK")


def test_a_job_that_is_loaded_and_left_pending_is_reported_and_started(site):
    if site.manager != "launchd":
        pytest.skip("only launchd leaves a job pending")
    site.ask("bootout", "stop", JOBS[0])
    eventually(lambda: JOBS[0] not in site.supervisors())
    eventually(lambda: site.load_without_starting(JOBS[0]))
    assert "loaded but not running" in site.run("setup.sh", "--check", status=1)
    site.run("setup.sh")
    assert site.beat() and site.verdict().startswith("OK")


def test_setup_fails_with_the_cause_while_the_bot_dies_as_it_starts(site, monitor):
    env, session = site.checkout / ".env", site.checkout / "session.json"
    good = env.read_text()
    site.run("setup.sh", "--stop")
    session.unlink()
    env.write_text(good.replace(site.password, "aaaa-bbbb-cccc-dddd"))
    for args in ((), ("--check",)):
        last = site.run("setup.sh", *args, status=1).splitlines()[-1]
        assert last.startswith("ATTENTION") and "refused the login" in last
    assert "refused the login" in site.verdict()
    monitor.await_failure("refused the login")
    env.write_text(good)
    site.run("setup.sh", "--restart")
    monitor.await_well()


def test_a_restart_fails_on_a_mistyped_password_though_the_session_still_works(site, monitor):
    if site.manager != "launchd":
        pytest.skip("both managers restart alike, so once is enough")
    env = site.checkout / ".env"
    good = env.read_text()
    env.write_text(good.replace(site.password, "aaaa-bbbb-cccc-eeee"))
    for said in (site.run("setup.sh", "--restart", status=1), site.verdict()):
        assert "ATTENTION" in said and "refused the login" in said
    monitor.await_failure("refused the login")
    env.write_text(good)
    monitor.await_well()
    assert site.verdict().startswith("OK")


def test_a_restart_with_bad_settings_leaves_the_running_bot_alone(site):
    env, pid = site.checkout / ".env", site.beat().pid
    good = env.read_text()
    env.write_text(good + "QUORUM=several\n")
    assert "QUORUM" in site.run("setup.sh", "--restart", status=1)
    env.write_text(good)
    assert site.beat().pid == pid


def test_jobs_that_would_stop_at_logout_are_reported_with_the_remedy(site):
    if site.manager != "systemd":
        pytest.skip("a Mac has no remedy")
    (site.state / "linger").unlink()
    (site.state / "no-linger").touch()
    for said in (site.run("setup.sh", "--restart", status=1), site.verdict()):
        assert "sudo loginctl enable-linger" in said
    (site.state / "linger").touch()
    assert site.verdict().startswith("OK")


def test_jobs_that_are_stopped_are_started_by_no_reboot_and_no_deploy(site):
    site.run("setup.sh", "--stop")
    assert not site.job_files() and not list(site.state.glob("*.enabled"))
    commit = site.push({"note": "while stopped"})
    site.run("deploy.sh")
    assert not site.job_files() and not site.supervisors()
    site.run("setup.sh")
    assert site.beat().commit == commit and site.verdict().startswith("OK")


def test_a_start_that_keeps_failing_exits_non_zero(site):
    """Under launchd, every restart above met a few seconds of refusal, and outlasted it."""
    site.run("setup.sh", "--stop")
    (site.state / "refuse").touch()
    assert re.search("would not load|Failed to connect", site.run("setup.sh", status=1))
    assert site.verdict().startswith("ATTENTION")
    (site.state / "refuse").unlink()
    site.run("setup.sh", "--restart")
    eventually(lambda: site.verdict().startswith("OK"))


def the_watcher_deploys_with_the_real_suite(site, edits=()):
    """Field case 93. A call from a test would be made in the trial's folder, or in its own."""
    before, commit = site.board_and_deadline(), site.push_working_tree(edits, with_tests=True)
    calls = site.let_the_watcher_try(commit)
    assert not site.record()["failure"], (site.checkout / "logs/deploy.log").read_text()
    assert {folder for folder, _ in calls} == {str(site.checkout.resolve())}
    assert not [call for _, call in calls if re.search(f"(bootout|stop) .*{JOBS[1]}", call)]
    assert site.beat().commit == commit and site.board_and_deadline() == before
    eventually(lambda: site.verdict().startswith("OK"))


def test_the_watcher_runs_the_real_suite_and_no_test_reaches_a_manager(site):
    if site.manager != "systemd":
        pytest.skip("the suite is slow, and the next test runs it under launchd")
    installed = (site.checkout / "requirements.txt").read_text()  # so that no venv is built
    the_watcher_deploys_with_the_real_suite(site, {"requirements.txt": installed})


def test_the_previous_releases_watcher_rolls_this_one_back_and_deploys_it(tmp_path, testnet):
    site = Site(tmp_path, "launchd", copy_previous_release)
    site.fill_in_env(testnet)
    with site.running():
        before, released = site.board_and_deadline(), site.beat().commit
        crash = {"bot/tick.py": lambda text: text.replace("    bot.account()\n", "    1 / 0\n")}
        site.let_the_watcher_try(site.push_working_tree(crash, with_tests=False))
        assert re.search("ZeroDivisionError.*rolled back", site.record()["failure"])
        assert eventually(site.beat).commit == released and site.board_and_deadline() == before
        the_watcher_deploys_with_the_real_suite(site)
        assert len(site.account.records()) == 1
