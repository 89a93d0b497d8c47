import stat
import sys

import pytest

from couchlink.system import settings
from couchlink.system.errors import CouchlinkError
from couchlink.system.settings import Settings, SettingsError


@pytest.fixture
def file(home):
    home.mkdir()
    return home / "settings.toml"


def test_without_a_file_there_are_defaults_and_none_is_made(home):
    assert settings.load() == Settings()
    assert not home.exists()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_change_keeps_the_other_lines_and_their_endings(file, ending):
    before = """# Mine\nnickname = "Zoë"  # short\nlf2_path = 'C:\\toys'\n"""
    file.write_bytes(before.replace("\n", ending).encode())
    assert settings.update(nickname="Ann", theme="dark") == Settings("Ann", "C:\\toys", theme="dark")
    expected = '# Mine\nnickname = "Ann"  # short\nlf2_path = \'C:\\toys\'\ntheme = "dark"\n'
    assert file.read_bytes() == expected.replace("\n", ending).encode()
    assert settings.update(lf2_path="C:\\Ann's").lf2_path == "C:\\Ann's"


def test_a_setting_saved_after_a_table_does_not_land_in_it(file):
    keys = {"hub.example.org:7/abc": 'k"e\\y'}
    settings.update(hub_keys=keys)
    settings.update(lf2_path="C:\\new\\lf2.exe")
    assert settings.load() == Settings(lf2_path="C:\\new\\lf2.exe", hub_keys=keys)
    assert settings.update(hub_keys={}).hub_keys == {}


def test_notepads_byte_order_mark_is_read(file):
    file.write_bytes('nickname = "Zoë"'.encode("utf-8-sig"))
    assert settings.load().nickname == "Zoë"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b"nickname = Ann\n", "Invalid value"),
        (b'nickname = "Ann', "Unterminated"),
        (b"nickname = 7\n", "nickname: Expected `str`"),
        (b'Nickname = "Ann"\n', "no setting called 'Nickname'"),
        (b'sounds = ["bell"]\n', "bell"),
        (b"host_port = 70000\n", "65535"),
        (b'lf2_path = "C:\\Games"\n', "single quotes"),
        (b'lf2_path = "C:\\Users"\n', "single quotes"),
        (b'lf2_path = "C:\\toys"\n', "single quotes"),
        (b'nickname = "Zo\xeb"\n', "save the file as UTF-8"),
    ],
)
def test_damage_is_reported_by_line_and_never_overwritten(file, line, words):
    file.write_bytes(data := b"# Mine\ntheme = 'dark'\n" + line)
    for attempt in settings.load, lambda: settings.update(theme="light"):
        with pytest.raises(SettingsError, match="line 3") as caught:
            attempt()
        assert words in str(caught.value)
    assert file.read_bytes() == data


@pytest.mark.parametrize("data", [b"#" * (settings.MAX_BYTES + 1), b"hubs = " + b"[" * 5000], ids=["large", "deep"])
def test_a_file_past_the_limits_is_refused(file, data):
    file.write_bytes(data)
    with pytest.raises(SettingsError):
        settings.load()


@pytest.mark.parametrize("change", [{"theme": "pink"}, {"nickname": "a\nb"}, {"nickname": "a" * settings.MAX_BYTES}])
def test_a_bad_change_is_refused_without_blaming_the_file(file, change):
    with pytest.raises(CouchlinkError, match="cannot be saved"):
        settings.update(**change)
    assert not file.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="there the user's own folder keeps others out")
def test_it_becomes_readable_by_the_user_alone(file):
    file.touch(0o644)
    settings.update(lobby_password="sesame")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert list(file.parent.iterdir()) == [file]
