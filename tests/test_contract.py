"""One client against both networks, so that the embedded one cannot drift from the real one."""

import time

import pytest

import renderer
from bluesky import Bluesky, PublicView
from engines.network import records
from engines.network.network import LoginRefused, NetworkError, NotDone, Refused
from support.servers import eventually


@pytest.fixture
def account(servers):
    return servers.person("bot")


@pytest.fixture
def client(servers, account, tmp_path):
    account.password = account.app_password()
    login = (servers.pds, account.handle, account.password, tmp_path / "session.json")
    return Bluesky(*login, appview=servers.appview)


def post(client, text="board"):
    ref = client.create(records.tid(time.time()), records.post_record(text, [], time.time()))
    eventually(lambda: client.posts([ref.uri]))
    return ref


def test_login(servers, account, client, tmp_path):
    assert (client.account(), client.check_login()) == (account.did, account.handle)
    with pytest.raises(LoginRefused):
        Bluesky(servers.pds, account.handle, "wrong", tmp_path / "other.json").account()


def test_a_spoilt_access_token_is_refreshed(client):
    client.account()
    login = client._login
    with login._file.locked() as session:
        session.access = login.session.access = session.access[:-4] + "AAAA"
        login._file.save(session)
    login._password = "not needed"
    assert client.find(records.tid(1)) is None


def test_a_revoked_password_is_found_out_though_its_token_still_works(account, client):
    client.account()
    account.revoke(account.password)
    client._login._granted_at = 0
    with pytest.raises(LoginRefused):
        client.check_password()
    assert client.find(records.tid(1)) is None
    assert client.use_password(account.app_password()) and client.check_login()


def test_a_hold_for_review_hides_answers_from_strangers_and_its_label_from_apps(
    servers, account, client
):
    root = post(client)
    vote = servers.person().reply("A1", root)
    (answer,) = client.posts([account.reply("safe", vote, root).uri])
    assert not client.is_hidden_from_strangers(answer)
    servers.label(account.did, "needs-review")
    servers.label(root.uri, "spam")
    assert client.is_hidden_from_strangers(answer)
    assert PublicView(servers.appview).profiles([account.did])[0].labels == ()
    assert client.public_profile(account.did).labels == ("needs-review",)
    shown = client.public_posts([root.uri, answer.uri])
    assert [each.labels for each in shown] == [("spam",), ()]


def test_notification_preferences_are_read_with_an_app_password(account, client):
    assert client.limited_notifications() == []
    account.call(
        "app.bsky.notification.putPreferencesV2",
        reply={"include": "all", "list": True, "push": False},
        mention={"include": "all", "list": False, "push": True},
        quote={"include": "follows", "list": True, "push": True},
    )
    eventually(lambda: client.limited_notifications() == ["mention", "quote"])


def test_a_key_makes_one_post_and_a_repeat_is_an_unclear_failure(client):
    key, record = records.tid(time.time()), records.post_record("once", [], time.time())
    assert client.find(key) is None
    ref = client.create(key, record)
    with pytest.raises(NetworkError) as repeat:
        client.create(key, record)
    assert not isinstance(repeat.value, NotDone) and client.find(key) == ref
    client.delete(key)
    client.delete(key)
    assert client.find(key) is None


def test_a_post_over_the_limit_is_refused(client):
    post(client, "👍🏽" * 300)
    with pytest.raises(Refused):
        post(client, "x" * 301)


def test_a_picture_is_kept_and_later_posts_are_listed(client):
    first, picture = post(client), renderer.tutorial_picture()
    record = records.with_picture(records.post_record("x", [], time.time()), *picture[1:])
    ref = client.create(
        records.tid(time.time()), records.with_blob(record, client.upload(picture.png))
    )
    ((uri, stored),) = client.own_posts_after(records.key_of(first.uri))
    assert (uri, records.alt_of(stored)) == (ref.uri, picture.alt)


def test_a_deep_chain_is_followed_though_notifications_stop(servers, client):
    root, ann = post(client), servers.person()
    chain = [root]
    for depth in range(13):
        chain.append(ann.reply(str(depth), chain[-1], root))
    assert [reply.uri for reply in client.thread(root.uri).replies] == [
        ref.uri for ref in chain[1:]
    ]
    assert len(PublicView(servers.appview).thread(root.uri).replies) == 13
    assert sorted(reply.text for reply in client.notifications(0)) == list("0123")


def test_deleted_blocked_muted_and_hidden_replies(servers, account, client):
    root = post(client)
    people = {name: servers.person(name) for name in ("deleted", "blocked", "muted", "hidden")}
    refs = {name: person.reply(name, root) for name, person in people.items()}
    people["deleted"].delete(refs["deleted"])
    account.write("app.bsky.graph.block", {"subject": people["blocked"].did})
    account.call("app.bsky.graph.muteActor", actor=people["muted"].did)
    gate = {"post": root.uri, "hiddenReplies": [refs["hidden"].uri]}
    account.write("app.bsky.feed.threadgate", gate, rkey=records.key_of(root.uri))

    def settled():
        thread = client.thread(root.uri)
        silenced = {reply.text: reply.silenced for reply in thread.replies}
        return thread.hidden and silenced == {"muted": True, "hidden": False} and thread

    thread = eventually(settled)
    assert thread.hidden == {refs["hidden"].uri} and thread.post.reply_count == 3
    assert client.posts([refs["deleted"].uri, refs["blocked"].uri]) == []


def test_a_wrong_root_reaches_only_notifications_and_backdating_moves_indexed_at(servers, client):
    root, other, ann = post(client), post(client), servers.person()
    astray = ann.reply("astray", root, other)
    ann.reply("old", root, createdAt="2020-01-01T00:00:00.000Z")
    ((text, indexed),) = [
        (reply.text, reply.indexed_at) for reply in client.thread(root.uri).replies
    ]
    assert (text, indexed) == ("old", 1577836800)
    assert astray.uri in [reply.uri for reply in client.notifications(0)]


def test_notifications_are_paged_back_to_the_time_asked(servers, client):
    root, ann = post(client), servers.person()
    for number in range(14):
        ann.reply(str(number), root)
    assert len(client.notifications(0)) == 14 and len(client.notifications(time.time())) == 10


def test_a_missing_thread_and_profiles(client, account):
    post(client)
    assert client.thread(records.post_uri(account.did, records.tid(1))) is None
    assert [profile[:2] for profile in client.profiles([account.did])] == [
        (account.did, account.handle)
    ]


@pytest.mark.parametrize("before", [{}, {"displayName": "Sweeper"}])
def test_label_and_pin_keeps_the_rest_of_the_profile(client, account, before):
    if before:
        account.write("app.bsky.actor.profile", before, rkey="self")
    ref = post(client)
    client.label_and_pin(ref)
    client.label_and_pin(ref)
    address = {"repo": account.did, "collection": "app.bsky.actor.profile", "rkey": "self"}
    profile = account.ask("com.atproto.repo.getRecord", **address)["value"]
    assert (
        profile["labels"]["values"] == [{"val": "bot"}] and profile["pinnedPost"] == ref._asdict()
    )
    assert before.items() <= profile.items()
