"""What a table's columns mean."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from eed_assist.importers.reading import ImportOptions
from eed_assist.importers.roles import bare

# Each meaning's usual headings, best first. A heading serves only the first meaning that wants it.
_HEADINGS = {
    "tweet": "tweetid",
    "parent": "inresponsetotweetid",
    "label": "label",
    "context": "context",
    "truth": "groundtruthutterance",
    "id": "conversationid chatid ticketid threadid sessionid dialogid dialogueid convid convoid "
    "caseid interactionid transcriptid ticketnumber ticketno casenumber conversation chat ticket "
    "thread session case id",
    "message_id": "messageid commentid msgid",
    "role": "role senderrole authorrole speakerrole userrole participantrole sendertype authortype "
    "speakertype usertype actortype fromtype participanttype direction side party rolle rol 角色",
    "inbound": "inbound incoming isinbound isincoming iscustomer fromcustomer",
    "outbound": "outbound outgoing isagent fromagent isstaff isfromme",
    "text": "text messagetext messagebody messagecontent plainbody bodytext message body content "
    "commentbody utterance msg comment nachricht mensaje mensagem texte texto bericht сообщение "
    "内容 消息",
    "question": "question customermessage customerquestion customertext customerquery usermessage "
    "query prompt instruction inquiry enquiry request input q frage pregunta 问题",
    "answer": "answer agentreply agentresponse agentmessage agentanswer agenttext response reply "
    "completion output a cannedresponse savedreply antwort respuesta réponse 回答",
    "subject": "subject ticketsubject emailsubject casesubject betreff objet asunto assunto "
    "oggetto onderwerp тема 主题 件名",
    "address": "fromaddress fromemail senderemail senderaddress authoremail useremail",
    "customer_address": "customeremail requesteremail contactemail visitoremail email emailaddress "
    "customerphone phone phonenumber",
    "author": "author sender speaker from authorname sendername speakername fromname sentby "
    "createdby participant who name username user authorid senderid "
    "absender autor auteur",
    "time": "timestamp datetime sentat messagetime messagecreatedat createdat created createddate "
    "createdtime sent time zeit uhrzeit heure hora 时间",
    "date": "date sentdate day datum fecha data 日期",
    "position": "turn turnid turnnumber turnindex seq sequence messageindex messagenumber position",
    "private": "private isprivate internal isinternal isnote internalnote privatenote "
    "isinternalnote note",
    "public": "public ispublic publiccomment commentpublic visibletocustomer",
    "visibility": "visibility privacy audience",
    "kind": "messagetype type kind eventtype parttype commenttype entrytype",
    "state": "messagestatus state status",
    "bot": "isbot bot automated isautomated",
    "deleted": "deleted isdeleted redacted",
    "draft": "draft isdraft",
    "title": "title shortcut shortcode macro macroname macrotitle",
}
Columns = dict[str, int]


class SourceTable(NamedTuple):
    header: Sequence[str]
    columns: Columns
    rows: Iterator[tuple[int, list[str]]]  # each with its line


def meanings(header: Sequence[str], named: Mapping[str, str]) -> Columns:
    """Each meaning's place in the row, by the user's names first and the usual ones after."""
    places = _places(header)
    columns = {meaning: places[bare(name)] for meaning, name in named.items()}
    free = {name: at for name, at in places.items() if at not in columns.values()}
    for meaning, names in _HEADINGS.items():
        if meaning not in columns and (name := next((n for n in names.split() if n in free), "")):
            columns[meaning] = free.pop(name)
    return columns


def _places(header: Sequence[str]) -> Columns:
    return {bare(cell): at for at, cell in reversed(list(enumerate(header))) if len(cell) < 200}


def find_columns(header: Sequence[str], options: ImportOptions) -> Columns | None:
    """The columns' meanings; None unless this is the header of a table that can be read."""
    places = _places(header)
    if any(bare(name) not in places for name in options.columns.values()):
        return None
    columns = meanings(header, options.columns)
    has = columns.keys()
    if "text" in options.columns:
        columns.pop("answer", None)
    elif "answer" in has and "question" not in has and not options.saved:
        if asked := next((meaning for meaning in ("text", "context") if meaning in has), None):
            columns["question"] = columns.pop(asked)
    elif {"customer", "agent"} <= places.keys() and not has & {"text", "answer"}:
        columns |= {"question": places["customer"], "answer": places["agent"]}
    if options.saved and "title" not in has and "name" in places:
        columns["title"] = places["name"]
    return columns if layout(columns, options) else None


def layout(columns: Columns, options: ImportOptions) -> str | None:
    """Which kind of table has these columns."""
    has = columns.keys()
    spoken = has & {"role", "inbound", "outbound", "author", "address"}
    if has & {"text", "answer"} and (
        options.saved or ("title" in has and not spoken and "question" not in has)
    ):
        return "saved"
    if {"tweet", "parent", "inbound", "text"} <= has:
        return "twitter"
    if {"context", "truth"} <= has or {"context", "text", "label"} <= has:
        return "ubuntu"
    if {"question", "answer"} <= has:
        return "pairs"
    return "messages" if "text" in has and (spoken or "kind" in has) else None
