"""Phrases that do the same thing in any community, by kind. What the labels teach of one then holds for its kind.

A phrase is matched as a run of units (see `danraku.models.units`), so English words match whole, in any case.
"""

from functools import cache
from typing import Final

import numpy as np
from numpy.typing import NDArray

from danraku.models.arrays import Indices
from danraku.models.units import Hashes, Units, mix

PHRASES: Final = {
    "asks": """でしょうか ですか ますか ませんか のかな のか? かしら でしたっけ ものか ないかな""",
    "seeks": """教えて お教え ご教示 ご教授 御教示 御教授 ご存知 ご存じ 御存知 お聞きし お尋ね お伺い 伺いた
        知りたい 質問です 質問が 質問させ 質問いた 相談した 相談させ ご相談 お知恵 お力を どなたか アドバイスを
        ご助言を 探して 方法はあ 方法はな 方法があれ どうすれ どうしたら どうやって どのように にはどう 可能でしょ
        できますか 出来ますか
        how_do_i how_can_i how_to is_there is_it_possible anyone anybody someone any_help any_idea any_ideas
        any_suggestions any_advice please_help wondering my_question in_advance looking_for what_am_i can_i""",
    "wishes": """要望 希望 欲しい ほしい 嬉しい うれしい ありがたい 有難い 有り難い 助かります 助かるの 便利だと
        便利かと 便利かな いいな 良いな ないでしょうか もらえ 頂けな いただけな 頂けま いただけま したいの したいで
        たいのです
        would_like i_want i_need am_trying 'm_trying would_be_nice would_be_great feature_request""",
    "trouble": """てしまい てしまう できません 出来ません されません りません。 動きません 動作しません 効きません
        効かな 落ちま 落ちる 固ま 強制終了 異常終了 エラー おかしい 化け 困って 困り 不具合 バグ 現象 症状
        うまくいき
        error fails failed crash crashes problem trouble stuck unable cannot can't does_not_work doesn't_work bug""",
    "advises": """てみてくだ てみて下 てみては てみたら てはどう てはいかが たらどう ればいい ればよい れば良い
        ればOK といいで とよいで と良いで お試し お勧め おすすめ を参照 ご参照 ご覧くだ ご覧下 を参考 参考まで
        でできま で出来ま で可能 が使えま を使えば を使うと を使って にすれば にすると ことで 回避 必要があ が必要で
        方法があり 手もあ
        try you_can you_could you_need you_should you_want you_might you_may you_have_to see look_at use instead
        suggest recommend one_way this_helps hth something_like like_this perhaps how_about""",
    "explains": """仕様です 仕様で 原因は が原因 ためです からです せいで はずです 無理です 不可能 対応していま
        未対応 サポートして 既知の になってい ようになって のことです
        because the_reason that's_why the_problem_is means by_design known_issue not_possible not_supported""",
    "mended": """修正しま 修正してみ 修正いた 修正済 修正版 修正され 直しま 直してみ 対応しま 対応してみ 対応いた
        対応済 追加しま 実装しま 実装してみ 変更しま 取り込みま 取り込ん コミット commit パッチ patch 次のリリース
        次回の
        fixed committed merged pushed next_release""",
    "announces": """お知らせ ご案内 告知 リリース 公開しま 公開いた 更新しま アップしま アップロードしま 作成しま
        作りました 作ってみ 開催 募集 参加費 申込 申し込み 締切 締め切り 議事録 ご連絡いた ご報告いた 周知 ご参加
        置きました
        announce announcement announcing released release pleased_to happy_to now_available call_for registration
        deadline workshop conference reminder new_version""",
    "reproduces": """再現しま 再現でき 再現せ 再現しな 再現する 私の環境 こちらの環境 こちらでは 私のところ 手元では
        手元でも 当方では 当方でも うちでは うちでも こちらでも 同じ現象 同じ症状 同様の現 同様の症 同様の状
        同じ事が 同じことが でも起こ でも起き でも発生 発生しませ 起きませ 起こりませ なりますね なりませんね
        なったことが 問題なく 正常に動 確認できませ
        can't_reproduce cannot_reproduce can_reproduce works_for_me works_fine same_here i_get_the_same can_confirm""",
    "seconds": """私も 僕も 自分も わたしも ぼくも 賛成 同感 同意 一票 欲しいですね ほしいですね いいですね
        良いですね 便利そう 反対
        i_agree me_too +1 i_too i'd_also""",
    "complains": """posting_guide plain_text html homework off_topic wrong_list not_the_right attachments mangled
        マルチポスト 文字化けして 添付ファイルが 板違い 投稿先""",
    "probes": """再現手順 再現方法 バージョンは お使いの 具体的に もう少し詳 詳しく教 どのような どういう
        ということですか ことでしょうか 意味でしょ なりますか ていますか 見せて
        reproducible dput what_do_you what_version which_version do_you_mean can_you_provide can_you_show
        can_you_post can_you_send please_provide please_post more_information more_details not_clear unclear did_you
        are_you output_of""",
    "thanks": """ありがと 有難う 有り難う 感謝 お礼 御礼 どうもです
        thanks thank thx grateful""",
    "worked": """解決しまし 解決いた 解決致 解決できまし 解決です 自己解決 できました 出来ました うまくいきまし
        うまく行きまし 上手くいきまし 上手く行きまし 直りまし 治りまし なおりまし 直っていまし 直ってまし 動きまし
        動作しまし 動くように ようになりまし なくなりまし 解消しまし 無事 おかげ お陰 助かりまし バッチリ ばっちり 快適
        成功しまし 期待通り 希望通り 思い通り 確認しまし 確認できまし 届きまし 見つかりまし 通りまし
        worked works solved solves resolved did_the_trick perfect perfectly exactly_what that_was_it that_did_it
        fixed_it working_now now_works figured found_the sorted brilliant""",
    "understood": """なるほど 分かりまし わかりまし 判りまし 解りまし 了解 承知しま 承知いた 納得 理解しま 理解でき
        勉強になり 参考になり 知りませんで 気づきませんで 気付きませんで 見落と 勘違い お騒がせ だったんですね
        のですね んですね
        i_see makes_sense understand_now got_it my_mistake my_bad the_noise i_missed""",
    "unhelped": """だめで ダメで 駄目で 変わりませ 変わらず 変化なし 変化あり 改善されませ 改善しませ 解決しませ
        解決せず 直りませ 直っていま 同じでし 同じです 同じエラー 同じ現象 やはり やっぱり 依然 相変わらず
        残念ながら みましたが みたのですが ませんでした 試しましたが
        解決できませ 解決していな 解決していませ 解消しませ 解消されませ
        still same_error same_problem same_result no_luck didn't_work did_not_work didn't_help did_not_help
        unfortunately no_difference no_change""",
    "will_try": """てみます てみたいと 試します 検討します 検討いた 待ちます 待って 期待して 楽しみ 後ほど 調べます
        will_try 'll_try will_look 'll_look will_check give_it_a get_back""",
    "adds": """追記 補足 追加情報 書き忘れ 言い忘れ 自己レス 自己フォロー 説明不足 言葉足らず 説明が 環境は 使用して
        使っていま
        forgot to_clarify i_meant attached here_is_my more_precisely""",
    "opines": """個人的に と思います 気がします 気もします どうでしょう いかがでしょ べき
        i_think in_my_opinion imho imo personally""",
    "digresses": """ところで 別件 便乗 ついでに もう一つ もうひとつ もう1つ もう一点 さて、 話は変 余談 蛇足 脱線
        関係ない
        by_the_way btw another_question one_more follow-up unrelated off_topic""",
    "apologises": """すみません すいません 申し訳 ごめん 失礼しま 失礼いた
        sorry apologies oops whoops""",
    "welcomes": """どういたしまして 何よりです なによりです よかったです 良かったです お役に立て
        glad you're_welcome you_are_welcome good_to_hear happy_to_help my_pleasure""",
    "reconsiders": """と書きましたが と書いたの と言いましたが よく見たら よく見ると 考えたら 違った 違いました 違ってた
        忘れていました 忘れてました 不要でした 先ほどの 先程の さっきの 再度 さらに修正 追加で修正 いかん
        しまった あ、 ああ
        actually on_second_thought resending my_previous my_earlier my_last simpler even_better updated revised""",
    "corrects": """訂正 間違え 間違い 間違って まちがえ まちがい まちがって 誤り 誤記 誤って 正しくは 嘘 うそで ウソ
        撤回 取り消 早とちり 勘違い 無視して 忘れてくだ 忘れて下 ミス typo ではなく じゃなくて 差し替え 差し換え
        抜けて 漏れ ボケ
        correction wrong mistake should_be should_have should_read i_meant ignore disregard retract scratch_that
        misread corrected spoke_too_soon my_fault messed_up""",
}
CUES: Final = tuple(PHRASES)
LONGEST_PHRASE: Final = 8
"""In units."""
_SLOT_SHIFT = np.uint32(14)


def unit_grams(units: Units) -> Hashes:
    """Row n holds the hash of the n + 1 units that end at each unit. None reaches back into the line before."""
    grams = np.empty((LONGEST_PHRASE, len(units.token)), np.uint32)
    grams[0] = mix(units.token, np.ones(1, np.uint32))
    for order in range(1, LONGEST_PHRASE):
        earlier = np.roll(grams[order - 1], 1)
        earlier[units.start] = order
        grams[order] = mix(earlier, units.token)
    return grams


@cache
def _table() -> tuple[NDArray[np.bool_], Hashes, Indices]:
    """Which slots are taken; the phrases' hashes, sorted; and the kinds of each as bits."""
    phrases = [(kind, phrase.replace("_", " ")) for kind, cue in enumerate(PHRASES.values()) for phrase in cue.split()]
    units = Units([phrase for _, phrase in phrases])
    hashes, which = np.unique(unit_grams(units)[units.count - 2, units.end - 2], return_inverse=True)
    kinds = np.zeros(len(hashes), np.intp)
    np.bitwise_or.at(kinds, which, [1 << kind for kind, _ in phrases])
    taken = np.zeros(1 << (32 - int(_SLOT_SHIFT)), np.bool_)
    taken[hashes >> _SLOT_SHIFT] = True
    return taken, hashes, kinds


def find_cues(units: Units, grams: Hashes) -> NDArray[np.bool_]:
    """For each line, whether it holds a phrase of each kind."""
    taken, hashes, kinds = _table()
    order, unit = np.nonzero(taken.take(grams >> _SLOT_SHIFT))
    suspects = grams[order, unit]
    place = hashes.searchsorted(suspects).clip(max=len(hashes) - 1)
    bits = np.zeros(len(units.count), np.intp)
    np.bitwise_or.at(bits, units.line[unit], kinds[place] * (hashes[place] == suspects))
    return (bits[:, None] >> np.arange(len(CUES)) & 1).astype(np.bool_)
