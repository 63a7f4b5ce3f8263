import mailbox
import shutil
from email.message import EmailMessage

import pytest

from termsieve.corpus.own_words import own_words
from termsieve.corpus.settings import ReadSettings
from termsieve.corpus.tables import read_table
from termsieve.errors import InputError

BODY = "The café opens at nine.\nFrom then on, நாம் பேசலாம்."


def mail(number, body=BODY, sender="Writer A <A@Example.org>", content=None, **headers):
    message = EmailMessage()
    message["From"] = sender
    defaults = {
        "Message_ID": f"<{number}@example.org>",
        "Subject": f"Topic {number}",
        "Date": f"Mon, 6 Jan 2025 10:{number:02}:00 +0100",
    }
    for name, value in (defaults | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(body, **content or {})
    return message


def save(folder, messages):
    for name, message in messages.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(message))
    return folder


@pytest.mark.parametrize("store", ["mbox", "maildir", "eml", "tree", "zip"])
def test_every_kind_of_mail_store_gives_the_same_table(tmp_path, store):
    messages = [mail(1), mail(2, sender="b@example.org", In_Reply_To="<1@example.org>"), mail(3)]
    source = tmp_path / "upload"
    if store in ("mbox", "maildir"):
        box = mailbox.mbox(source) if store == "mbox" else mailbox.Maildir(source)
        for message in messages:
            (box.add_folder("Sent") if store == "maildir" and message is messages[2] else box).add(
                message
            )
        box.close()
    else:
        pattern = "{}.eml" if store == "eml" else "user{0}/sent/{0}."
        save(source, {pattern.format(n): message for n, message in enumerate(messages)})
        source = shutil.make_archive(source, "zip", source) if store == "zip" else source
    table = read_table(source).sort("id")
    assert table.select("id", "author", "text").rows() == [
        (f"{n}@example.org", f"{author}@example.org", BODY) for n, author in enumerate("aba", 1)
    ]
    assert table["group"][0] == table["group"][1] != table["group"][2]
    assert table["date"][0] == "2025-01-06T10:01:00+01:00"


@pytest.mark.parametrize(
    "content",
    [{"cte": "base64"}, {"cte": "quoted-printable"}, {"charset": "gb18030", "cte": "base64"}],
)
def test_the_body_is_decoded_and_attachments_are_left_out(tmp_path, content):
    message = mail(1, content=content)
    message.add_alternative("<p>Another rendering</p>", subtype="html")
    message.add_attachment("Someone else's notes", filename="notes.txt")
    message.add_attachment(mail(2, "A forwarded mail"))
    assert read_table(save(tmp_path, {"m": message}) / "m")["text"].to_list() == [BODY]


def test_html_mail_gives_the_senders_visible_words(tmp_path):
    html = (
        "<html><head><style>p {}</style></head><![if x]><div>Tea &amp; <b>cake</b>\n at four.<br>"
        'Do come.</div><div class="gmail_signature"><div>Head of Tea</div></div>'
        "<div>On 5 Jan 2025, B wrote:</div><blockquote><blockquote>a</blockquote>b</blockquote>"
    )
    table = read_table(save(tmp_path, {"m": mail(1, html, content={"subtype": "html"})}))
    assert table["text"].to_list() == ["Tea & cake at four.\nDo come."]


def test_a_charset_is_taken_from_the_message_or_the_option_and_never_guessed(tmp_path):
    raw = b"From: Last, First <a@example.org>\nSubject: x\n%s\nThe caf\xe9 is shut.\n"
    save(
        tmp_path, {"named": raw % b"Content-Type: text/plain; charset=latin-1\n", "bare": raw % b""}
    )
    expected = [("a@example.org", "The café is shut.")]
    assert read_table(tmp_path / "named").select("author", "text").rows() == expected
    with pytest.raises(InputError, match=r"'bare'.*--encoding"):
        read_table(tmp_path)
    table = read_table(tmp_path / "bare", ReadSettings(encoding="cp1252"))
    assert table.select("author", "text").rows() == expected


def test_a_message_in_two_folders_counts_once_even_under_a_new_id(tmp_path):
    copies = {"sent/1": mail(1), "all/1": mail(1), "old/1": mail(1, Message_ID="<x@example.org>")}
    assert read_table(save(tmp_path, copies | {"sent/2": mail(2)})).height == 2


def test_different_messages_with_one_id_are_both_kept(tmp_path):
    assert read_table(save(tmp_path, {"1": mail(1), "2": mail(1, "Other words.")})).height == 2


def test_threads_follow_references_and_then_subjects(tmp_path):
    messages = [
        mail(1, Subject="Budget"),
        mail(2, Subject="RE: Fwd: budget"),
        mail(3, References="<lost@example.org>"),
        mail(4, References="<lost@example.org> <gone@example.org>"),
        mail(5, Subject="Hello"),
        mail(6, Subject="Hello"),
        mail(7, Subject="Re:"),
        mail(8, Subject="Re:"),
    ]
    table = read_table(save(tmp_path, {str(n): message for n, message in enumerate(messages)}))
    assert [group[-1] for group in table["group"]] == list("11223456")


def test_a_stray_file_among_mail_is_a_row_without_an_author(tmp_path):
    table = read_table(save(tmp_path, {"1": mail(1), "2": mail(2), "notes": b"\xff\0"}))
    assert table.select("id", "author").row(2) == ("notes", None)


OWN = "The figures look right to me."
OTHER = "Could you check these figures before the meeting, and tell me what you think of them?"


@pytest.mark.parametrize(
    "rest",
    [
        f"\n\n> {OTHER}\n>> {OTHER}",
        f"\n\nOn Mon, 6 Jan 2025 at 10:00, B <b@example.org> wrote:\n> {OTHER}",
        f"\n\nOn Mon, 6 Jan 2025 at 10:00, Writer B\n<b@example.org> wrote:\n\n{OTHER}",
        f"\n\nOn Monday, Writer B wrote:\n{OTHER}",
        f" On 6 Jan 2025, B wrote: > {OTHER}",
        f"\n\nWriter B writes:\n> {OTHER}",
        f"\n\n6 ஜன., 2025 அன்று B <b@example.org> எழுதியது:\n> {OTHER}",
        f"\n\n -----Original Message-----\nFrom: B\nSent: Monday\n\n{OTHER}",
        f" -----Original Message----- From: B {OTHER}",
        f"\n---------------------- Forwarded by B/HOU on 01/06/2025 ------\n{OTHER}",
        f"\n\n---------- Forwarded message ---------\nFrom: B\nDate: Monday\n\n{OTHER}",
        f"\n\nBegin forwarded message:\n\n{OTHER}",
        f"\n\n________________\nFrom: B\nSent: Monday\nTo: A\n\n{OTHER}",
        f"\n\n\n\tWriter B@HOU\n\t01/06/2025 10:00 AM\n\t\t\n\t\t To: A\n\t\t cc: \n\n{OTHER}",
        f'\n\n"B" <b@example.org> on 01/06/2025 10:00:00 AM\nTo: A\ncc:\n\n{OTHER}',
        f"\n-- \n{OTHER}",
        f"\n--\nWriter A\n{OTHER}",
        "\n\nSent from my phone",
        "\n\nThis e-mail is confidential and intended only for its addressee.",
        "\n\nAnn",
        "\nAnn Lee",
        "\n\nann",
        " -ann",
        " Ann",
        "\n\nAnn Lee\nHead of Sales\nExample Corp.\n+1 555 010 0100\nann@example.org",
    ],
)
def test_what_follows_the_senders_words_is_cut(rest):
    assert own_words(OWN + rest) == OWN


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Hi Bob,\n\n{}\n\nBest regards,\nAnn Lee\nSales", "Hi,\n\n{}\n\nBest regards,"),
        ("Dear Dr. Lee and Bob:\n{}\nYours sincerely,\nA. B. Lee", "Dear:\n{}\nYours sincerely,"),
        ("hey bob, {} thanks, ann", "hey, {} thanks,"),
        ("Bob, {} Thanks, Ann", "{} Thanks,"),
        ("Bob -\n{}\nCheers Ann", "{}\nCheers"),
        ("Bob\n\n{}\n\nOnwards,\nAnn", "{}\n\nOnwards,"),
        ("{}\n\nThanks,\nAnn\n\nPS bring cake.", "{}\n\nThanks,\n\nPS bring cake."),
        ("அன்புள்ள குமார்,\n{}\n\nஅன்புடன்,\nக. மீனா", "அன்புள்ள,\n{}\n\nஅன்புடன்,"),
        ("வணக்கம் குமார், {} நன்றி, மீனா", "வணக்கம், {} நன்றி,"),
        ("Vanakkam Kumar,\n{}\nNandri,\nMeena", "Vanakkam,\n{}\nNandri,"),
        ("On 6 Jan, B wrote:\n> one?\n{}\n> two?\nNo.", "{}\nNo."),
        ("B (b@example.org) wrote:\n: one?\n{}\n: two?\nNo.", "{}\nNo."),
        ("From: a@example.org\nTo: b@example.org\nSubject: Figures\n\n{}", "{}"),
    ],
)
def test_names_go_while_greetings_closings_and_answers_stay(text, kept):
    assert own_words(text.format(OWN)) == kept.format(OWN)
    assert own_words(kept.format(OWN)) == kept.format(OWN)


@pytest.mark.parametrize(
    "text",
    [
        "However, I think that Ann is right.\nThanks to her, we are done.",
        "Hi all,\n\nWe need:\n- milk\n- eggs\n\nThanks!",
        "These came:\nAnn\nBob",
        "On 3 May 1787, the delegate wrote:\nWe are all agreed.",
        "First part.\n\n----------\n\nThe second part is a sentence of a good many words as well.",
        "I spoke to Mr. Lee",
        "மழை பெய்தது.\nஅவர் வீட்டுக்குச் சென்றார்.",
        "  indented > 3\n\n\n\nand spaced".strip(),
        "",
    ],
)
def test_ordinary_prose_is_left_alone(text):
    assert own_words(text) == text
