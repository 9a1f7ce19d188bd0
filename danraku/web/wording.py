"""Every word of the pages, in Japanese and English, and the choice between the two."""

from typing import Final, Literal

Language = Literal["ja", "en"]

_WORDS: Final = {
    "other_language": ("English", "日本語"),
    "skip_link": ("本文へ", "Skip to content"),
    "menu": ("メニュー", "Menu"),
    "search": ("検索", "Search"),
    "questions": ("質問", "Questions"),
    "review": ("レビュー", "Review"),
    "paste": ("試す", "Try it"),
    "overview": ("概況", "Overview"),
    "previous": ("前へ", "Previous"),
    "next": ("次へ", "Next"),
    "pages": ("ページ送り", "Pages"),
    "untitled": ("(件名なし)", "(no subject)"),
    "nobody": ("(名前なし)", "(no name)"),
    "no_text": ("本文はありません。", "No text of its own."),
    # Search and lists
    "ask": ("過去の質問と回答を探す", "Find an earlier answer"),
    "ask_hint": ("質問、キーワード、エラーメッセージ", "A question, a few words or an error message"),
    "results": ("「{}」の検索結果", "Results for “{}”"),
    "no_results": (
        "当てはまる質問は見つかりませんでした。言葉を変えるか、減らしてみてください。",
        "No question fits. Try other words, or fewer.",
    ),
    "only_near": (
        "よく当てはまる質問はありません。近いものを挙げます。",
        "No question fits well. These are the nearest.",
    ),
    "status": ("状態", "Status"),
    "lists": ("メーリングリスト", "Lists"),
    "list": ("メーリングリスト", "List"),
    "any_status": ("すべての状態", "Any status"),
    "any_list": ("すべてのリスト", "All lists"),
    "all": ("すべて", "All"),
    "most_asked": ("よくある質問", "Most asked"),
    "unanswered": ("未回答の質問", "Unanswered"),
    "latest": ("最近の回答", "Recently answered"),
    "see_all": ("すべて見る", "See all"),
    "no_questions": (
        "質問はまだありません。danraku ingest でメールを取り込めます。",
        "No question yet. danraku ingest adds mail.",
    ),
    "none": ("ありません。", "None."),
    "asked_times": ("{} 回の質問", "asked {} times"),
    "answer_count": ("回答 {} 件", "{} answers"),
    "one_answer": ("回答 1 件", "1 answer"),
    "status.solved": ("解決済み", "Solved"),
    "status.answered": ("回答あり", "Answered"),
    "status.open": ("未回答", "Open"),
    # An entry
    "question": ("質問", "Question"),
    "detail": ("質問者の補足", "Added by the asker"),
    "answers": ("回答", "Answers"),
    "answer": ("回答 {}", "Answer {}"),
    "no_answers": ("回答はまだありません。", "No answer yet."),
    "best": ("ベストアンサー", "Best answer"),
    "by_asker": ("質問者自身", "By the asker"),
    "confirmation.solved": ("解決を確認", "Confirmed to work"),
    "confirmation.failed": ("解決せず", "Did not help"),
    "superseded": ("回答 {} で訂正されています", "Corrected by answer {}"),
    "same_as": ("回答 {} と同じ内容", "As in answer {}"),
    "also_in": ("回答 {} も同旨", "also in answer {}"),
    "duplicates": ("同じ質問", "The same question"),
    "whole_thread": ("スレッド全体", "Whole thread"),
    "before_and_after": ("整形の前後", "Before and after"),
    "archive": ("アーカイブ", "Archive"),
    "make_best": ("ベストアンサーにする", "Make this the best answer"),
    "confirm_best": ("ベストアンサーとして確定", "Confirm as best"),
    "no_best": ("よい回答はない", "No answer is good"),
    "chosen": ("人が確認済み", "Reviewed"),
    "reset": ("モデルの判定に戻す", "Give back to the model"),
    "same": ("同じ質問", "The same question"),
    "confirm_same": ("同じ質問と確定", "Confirm"),
    "not_same": ("別の質問", "Not the same"),
    # A thread
    "in_reply_to": ("返信元", "In reply to"),
    "entry": ("Q&A を見る", "See the Q&A"),
    "act.question": ("質問", "Question"),
    "act.answer": ("回答", "Answer"),
    "act.clarify": ("確認", "Asks for more"),
    "act.detail": ("補足", "Detail"),
    "act.solved": ("解決", "Solved"),
    "act.failed": ("解決せず", "Did not help"),
    "act.other": ("その他", "Other"),
    # A message
    "before": ("元のメール", "Before"),
    "after": ("整形後", "After"),
    "attachments": ("添付", "Attachments"),
    "defects": ("読み取り時の問題", "Defects"),
    "line": ("{} 行目", "Line {}"),
    "joined": ("つなげる", "Join"),
    "kept": ("分ける", "Keep apart"),
    "connected": ("つながる確率 {}", "{} connected"),
    "flip": ("反転", "Flip"),
    "confirm": ("確定", "Confirm"),
    "how_to_correct": (
        "行を選ぶと、その種類を変えられます。Shift を押しながら選ぶと範囲になります。",
        "Select lines to change their zone. Hold Shift for a range.",
    ),
    "set_zone": ("選んだ行の種類", "Zone of the selected lines"),
    "cut_short": ("長いメールなので、先頭だけを表示しています。", "This mail is long: only its beginning is shown."),
    "zone.prose": ("本文", "prose"),
    "zone.list": ("箇条書き", "list"),
    "zone.code": ("コード", "code"),
    "zone.greeting": ("挨拶", "greeting"),
    "zone.closing": ("結び", "closing"),
    "zone.quote": ("引用", "quote"),
    "zone.attribution": ("引用元", "attribution"),
    "zone.signature": ("署名", "signature"),
    "zone.footer": ("フッター", "footer"),
    # Pasting
    "paste_title": ("メールを整形してみる", "Try it on a mail"),
    "paste_hint": (
        "メールを貼り付けるか、.eml ファイルをこのページにドロップしてください。内容は保存されません。",
        "Paste a mail, or drop an .eml file on this page. Nothing is stored.",
    ),
    "paste_text": ("メールの本文、またはソース全体", "The mail’s text, or its whole source"),
    "paste_file": ("またはファイルを選ぶ", "Or choose a file"),
    "paste_submit": ("整形する", "Merge paragraphs"),
    "paste_another": ("別のメールを試す", "Try another mail"),
    # Review
    "review_hint": (
        "モデルが迷った判定から順に表示します。正しい判定を確定することも学習に役立ちます。",
        "The least certain decisions come first. Confirming a right one teaches the model too.",
    ),
    "kind.break": ("段落の切れ目", "Breaks"),
    "kind.best_answer": ("ベストアンサー", "Best answers"),
    "kind.duplicate": ("重複", "Duplicates"),
    "ask.break": ("この前後は、ひとつの段落ですか", "Do the two sides belong to one paragraph?"),
    "ask.best_answer": ("いちばん役に立つ回答はどれですか", "Which answer helps most?"),
    "ask.duplicate": ("ひとつの回答で両方とも解決しますか", "Would one answer settle both?"),
    "model_says": ("モデルの判定", "The model says"),
    "certainty": ("確信度 {}", "{} certain"),
    "agree": ("この判定でよい", "Agree"),
    "skip": ("飛ばす", "Skip"),
    "whole_message": ("メール全体", "Whole message"),
    "speaks_for": ("「{}」寄り", "For “{}”:"),
    "saved": ("保存しました。", "Saved."),
    "undo": ("取り消す", "Undo"),
    "all_reviewed": ("確認を待つ判定はありません。", "Nothing waits for review."),
    "start_again": ("飛ばしたものに戻る", "Back to the skipped ones"),
    # Overview
    "messages": ("メール", "Messages"),
    "threads": ("スレッド", "Threads"),
    "share_answered": ("回答率", "Answered"),
    "backlog": ("解析待ち", "Backlog"),
    "waiting_for": ("最長 {} 秒", "for up to {} s"),
    "by_day": ("日ごとのメール", "Mail by day"),
    "by_month": ("月ごとのメール", "Mail by month"),
    "chart_summary": ("{} から {} まで、計 {} 通、最大 {} 通", "{} to {}: {} in all, at most {}"),
    "as_table": ("表で見る", "As a table"),
    "date": ("日付", "Date"),
    "set_aside": ("保留したメール", "Set aside"),
    "set_aside_hint": (
        "解析できなかったメールです。原文は保存されており、danraku reprocess でやり直せます。",
        "These could not be analysed. They are kept raw, and danraku reprocess tries them again.",
    ),
    "reason": ("理由", "Reason"),
    "bytes": ("バイト", "Bytes"),
    # Errors
    "error.404": ("見つかりません", "Not found"),
    "error.413": ("大きすぎます", "Too large"),
    "error.429": ("混み合っています", "Busy"),
    "error.503": ("いまは利用できません", "Not available just now"),
    "error": ("処理できませんでした", "That did not work"),
    "home": ("検索に戻る", "Back to search"),
}


def say(language: Language, key: str, *values: object) -> str:
    return _WORDS[key][language == "en"].format(*values)


def has_words(key: str) -> bool:
    return key in _WORDS


def preferred_language(accepted: str) -> Language:
    """By an Accept-Language header, which browsers write best first. Japanese if there is none."""
    for tag in accepted.lower().split(","):
        if (primary := tag.strip()[:2]) in ("ja", "en"):
            return "ja" if primary == "ja" else "en"
    return "en" if accepted.strip("* ") else "ja"
