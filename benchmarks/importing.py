"""Messages a second and peak memory of `import`'s reading and storing, on generated exports.

    python benchmarks/importing.py              # every reader, 10,000 messages each
    python benchmarks/importing.py --scale      # 100,000 and 1,000,000 messages in one format

Each import runs in a fresh process and a fresh home. Building the index is not included.
"""

import argparse
import csv
import html
import json
import random
import subprocess
import sys
import tempfile
import textwrap
import time
import zipfile
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path

import psutil

TURNS = 10
TEXT = """order parcel refund kettle please thanks sorry check carrier today tomorrow account the a
your my is was not arrived broken send new one I we can will have help with it for you"""
WORDS = TEXT.split()


def chats(messages):
    """(id, [(is_customer, text, time)]), the same on every run."""
    chance = random.Random(0)
    for number in range(messages // TURNS):
        start = 1_700_000_000 + number * 300
        yield (
            number + 1,
            [
                (
                    at % 2 == 0,
                    " ".join(chance.choices(WORDS, k=14)).capitalize() + ".",
                    datetime.fromtimestamp(start + at * 20, UTC),
                )
                for at in range(TURNS)
            ],
        )


def iso(when):
    return f"{when:%Y-%m-%dT%H:%M:%SZ}"


def role(customer, words=("agent", "customer")):
    return words[customer]


def native(key, turns):
    return {"id": key, "turns": [{"role": role(c), "text": t, "time": iso(w)} for c, t, w in turns]}


def zendesk(key, turns):
    comments = [
        {"id": at, "author_id": 1 + c, "plain_body": t, "public": True, "created_at": iso(w)}
        for at, (c, t, w) in enumerate(turns)
    ]
    return {"id": key, "requester_id": 2, "assignee_id": 1, "comments": comments}


def zendesk_chat(key, turns):
    history = [
        {"type": "chat.msg", "name": role(c, ("Sam", "Ann")), "msg": t, "timestamp": iso(w)}
        for c, t, w in turns
    ]
    return {"id": key, "visitor": {"name": "Ann"}, "agent_names": ["Sam"], "history": history}


def intercom(key, turns):
    parts = [
        {
            "body": f"<p>{t}</p>",
            "created_at": w.timestamp(),
            "author": {"type": role(c, ("admin", "user"))},
        }
        for c, t, w in turns
    ]
    return {"id": key, "conversation_parts": {"conversation_parts": parts}}


def chatwoot(key, turns):
    fixed = {"conversation_id": key, "private": False, "sender": {"type": "user"}}
    return {
        "payload": [
            fixed | {"id": at, "content": t, "message_type": 1 - c, "created_at": w.timestamp()}
            for at, (c, t, w) in enumerate(turns)
        ]
    }


def freshdesk(key, turns):
    entries = [
        {"body": f"<div>{t}</div>", "incoming": c, "private": False, "created_at": iso(w)}
        for c, t, w in turns[1:]
    ]
    opening = {"description_text": turns[0][1], "created_at": iso(turns[0][2])}
    return opening | {"id": key, "conversations": entries}


def livechat(key, turns):
    users = [{"id": kind, "type": kind} for kind in ("agent", "customer")]
    events = [
        {"type": "message", "text": t, "author_id": role(c), "created_at": iso(w)}
        for c, t, w in turns
    ]
    return {"users": users, "thread": {"id": key, "events": events}}


def helpscout(key, turns):
    threads = [
        {
            "type": role(c, ("message", "customer")),
            "body": f"{t}<br>",
            "createdAt": iso(w),
            "createdBy": {"type": "user"},
        }
        for c, t, w in reversed(turns)
    ]
    return {"id": key, "_embedded": {"threads": threads}}


def amazon_connect(key, turns):
    items = [
        {"ParticipantRole": role(c), "Content": t, "AbsoluteTime": iso(w)} for c, t, w in turns
    ]
    return json.dumps({"ContactId": key, "Transcript": items})


def google_ccai(key, turns):
    entries = [
        {"role": role(c), "text": t, "start_timestamp_usec": int(w.timestamp() * 1e6)}
        for c, t, w in turns
    ]
    return json.dumps({"entries": entries})


def whatsapp(key, turns):
    return "".join(
        f"{w:%d.%m.%y, %H:%M} - {role(c, ('Sam', f'Ann {key}'))}: {t}\n" for c, t, w in turns
    )


def openai(key, turns):
    return {
        "messages": [{"role": role(c, ("assistant", "user")), "content": t} for c, t, _ in turns]
    }


def sharegpt(key, turns):
    entries = [{"from": role(c, ("gpt", "human")), "value": t} for c, t, _ in turns]
    return {"id": key, "conversations": entries}


def transcript(key, turns):
    return "".join(f"{role(c).title()}: {t}\n" for c, t, _ in turns) + "\n"


def mbox(key, turns):
    people = ("Sam <sam@example.com>", "Ann <ann@example.org>")
    return "".join(
        f"From - {w:%c}\nFrom: {people[c]}\nTo: {people[not c]}\nDate: {format_datetime(w)}\n"
        f"Message-ID: <{key}.{at}@example.com>\nReferences: <{key}.0@example.com>\n\n{t}\n\n"
        for at, (c, t, w) in enumerate(turns)
    )


def letters(key, turns):
    """Mail as people write it: wrapped, signed, with an HTML version and the thread quoted."""
    people = ("Sam <sam@example.com>", f"Ann <ann{key}@example.org>")
    mails, quote = [], ""
    for at, (c, t, w) in enumerate(turns):
        said = textwrap.fill(" ".join([t] * 3), 72)
        body = f"Hello,\n\n{said}\n\nKind regards,\n{people[c][:3]} Reed\n555 0100 200\n{quote}"
        marked = textwrap.indent(body, "> ", lambda line: True)
        quote = f"\nOn {w:%d %b %Y at %H:%M}, {people[c]} wrote:\n{marked}"
        mails.append(
            f"From - {w:%c}\nFrom: {people[c]}\nTo: {people[not c]}\nDate: {format_datetime(w)}\n"
            f"Subject: Re: Order {key}\nMessage-ID: <{key}.{at}@example.com>\n"
            f"References: <{key}.0@example.com>\n"
            "Content-Type: multipart/alternative; boundary=b\n\n"
            f"--b\nContent-Type: text/plain; charset=utf-8\n\n{body}\n"
            f"--b\nContent-Type: text/html\n\n<pre>{html.escape(body)}</pre>\n--b--\n\n"
        )
    return "".join(mails)


def table(key, turns):
    return [(key, role(c), t, f"{w:%Y-%m-%d %H:%M:%S}") for c, t, w in turns]


def twitter(key, turns):
    return [
        (
            key * TURNS + at,
            c,
            f"{w:%a %b %d %H:%M:%S +0000 %Y}",
            f"@shop {t}",
            key * TURNS + at - 1 if at else "",
        )
        for at, (c, t, w) in enumerate(turns)
    ]


def ubuntu(key, turns):
    return [("".join(f"{t} __eou__ __eot__ " for _, t, _ in turns[:-1]), turns[-1][1], 1)]


def as_lines(path, records):
    as_text(path, (json.dumps(record) + "\n" for record in records))


def as_array(path, records):
    with path.open("w") as file:
        for at, record in enumerate(records):
            file.write("[,"[bool(at)] + json.dumps(record))
        file.write("]")


def as_text(path, texts):
    with path.open("w") as file:
        file.writelines(texts)


def as_zip(path, texts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for at, text in enumerate(texts):
            archive.writestr(f"{at}.txt", text)


def as_csv(header):
    def write(path, groups):
        with path.open("w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(header.split())
            for group in groups:
                rows.writerows(group)

    return write


def as_workbook(path, groups):
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["chat_id", "role", "text", "time"])
    for row in (row for group in groups for row in group):
        sheet.append(row)
    book.save(path)


FORMATS = {
    **{
        f.__name__: (f, as_lines)
        for f in (native, zendesk, zendesk_chat, intercom, chatwoot, openai)
    },
    **{f.__name__: (f, as_array) for f in (freshdesk, livechat, helpscout, sharegpt)},
    **{f.__name__: (f, as_zip) for f in (amazon_connect, google_ccai, whatsapp)},
    **{f.__name__: (f, as_text) for f in (transcript, mbox, letters)},
    "table": (table, as_csv("chat_id role text time")),
    "excel": (table, as_workbook),
    "twitter": (twitter, as_csv("tweet_id inbound created_at text in_response_to_tweet_id")),
    "ubuntu": (ubuntu, as_csv("Context Utterance Label")),
}


def peak_megabytes():
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def import_once(path):
    from eed_assist.importers.job import FileImport
    from eed_assist.importers.reading import ImportOptions
    from eed_assist.importers.run import import_chats
    from eed_assist.settings import Home

    wall, cpu = time.perf_counter(), time.process_time()
    job = FileImport(ImportOptions(agents=("Sam",)))
    job.read([path])
    stored = import_chats(Home(path.parent / "home"), job.chats())
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(json.dumps([stored.new, job.findings.refused, wall, cpu, peak_megabytes()]))


def measure(name, messages):
    make, write = FORMATS[name]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export")
        write(path, (make(key, turns) for key, turns in chats(messages)))
        output = subprocess.check_output([sys.executable, __file__, "--import", path])
    stored, refused, wall, cpu, peak = json.loads(output)
    if stored != messages // TURNS:
        sys.exit(f"{name}: stored {stored} chats of {messages // TURNS} {refused}")
    print(
        f"{name:15}{messages:10,}{wall:9.1f}{cpu:9.1f}{messages / wall:12,.0f}{peak:9.0f}",
        flush=True,
    )
    return wall, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("formats", nargs="*", help=", ".join(FORMATS))
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--scale", action="store_true")
    parser.add_argument("--import", dest="path", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.path:
        return import_once(arguments.path)
    print(f"{'format':15}{'messages':>10}{'wall s':>9}{'CPU s':>9}{'messages/s':>12}{'peak MB':>9}")
    for name in arguments.formats or (["native"] if arguments.scale else FORMATS):
        if arguments.scale:
            tenth, whole = measure(name, 100_000), measure(name, 1_000_000)
            wall, cpu = (big / small for big, small in zip(whole, tenth, strict=True))
            print(f"ten times the messages: {wall:.1f} times the wall time, {cpu:.1f} the CPU")
        else:
            measure(name, arguments.messages)


if __name__ == "__main__":
    main()
