import pytest

from lingxi_hooks.memory.store import Store
from lingxi_hooks.search import korean
from lingxi_hooks.search.terms import Analyzer

# Per language: four rules, a prompt that shares only function words with them, and one that shares
# inflected words with the first.
STORES = {
    "spanish": (
        [
            "Guarda los importes de las facturas en céntimos, nunca en flotantes",
            "Las fechas se guardan en UTC y se convierten en la vista",
            "No escribas el correo de los clientes en el registro",
            "Toda migración de la base de datos debe ser reversible",
        ],
        "pon el botón de la cabecera en azul",
        "muestra el importe de la factura",
    ),
    "spanish in ascii": (
        [
            "Todas las migraciones de la base deben ser reversibles",
            "Las fechas se guardan en UTC cuando vienen de la red",
            "No escribas el correo de los clientes en el registro",
            "Los precios van con el impuesto incluido",
        ],
        "cuando puedas pon el logo con la cabecera de los menus",
        "prepara una migracion",
    ),
    "german": (
        [
            "Die Beträge der Rechnungen werden immer in Cent gespeichert",
            "Alle Zeiten sind in UTC und werden erst in der Ansicht umgerechnet",
            "Die Adresse des Kunden darf nicht in das Protokoll",
            "Jede Migration muss mit einem Befehl umkehrbar sein",
        ],
        "mach die Farbe der Kopfzeile mit einem Verlauf und das Logo nicht so hell",
        "zeig den Betrag auf der Rechnung",
    ),
    "french": (
        [
            "Les montants des factures sont stockés en centimes",
            "Les dates sont en UTC dans la base",
            "Ne jamais écrire l'adresse du client dans le journal",
            "Chaque migration de la base doit être réversible",
        ],
        "mets le bouton de la page en bleu dans les menus",
        "affiche le montant d'une facture",
    ),
    "portuguese": (
        [
            "Os preços das faturas são guardados em centavos",
            "As datas ficam em UTC no banco de dados",
            "Não escreva o email do cliente no registro",
            "Toda migração do banco deve ser reversível",
        ],
        "coloque o botão do cabeçalho em azul para os menus",
        "mostre o preço na fatura",
    ),
    "russian": (
        [
            "Суммы храним в целых копейках",
            "Все даты в базе только в UTC",
            "Не пишем почту клиента в журнал, если это не нужно",
            "Миграции для базы должны быть обратимыми",
        ],
        "сделай кнопку в шапке синей, если это не сложно, и только для меню",
        "покажи сумму в счёте",
    ),
    "japanese": (
        [
            "金額は必ず整数のセントで保存してください",
            "日時はすべてUTCにしてください",
            "ログにメールアドレスを出さないようにしてください",
            "データベースマイグレーションは元に戻せるようにする",
        ],
        "ヘッダーのボタンとナビゲーションを青にするようにしてください",
        "請求書に金額を表示して",
    ),
    "korean": (
        [
            "금액은 항상 정수로 저장해야 합니다",
            "모든 날짜는 UTC로 기록해 주세요",
            "로그에 이메일을 남기지 않도록 해 주세요",
            "마이그레이션은 되돌릴 수 있어야 합니다",
        ],
        "헤더의 버튼을 파란색으로 바꿀 수 있도록 해 주세요",
        "청구서에 금액을 표시해줘",
    ),
    "chinese": (
        ["金额一律用整数分保存", "时间都用UTC", "日志里不要写邮箱", "数据库迁移必须可以回滚"],
        "把页头的按钮改成蓝色",
        "显示金额",
    ),
}


def write(world, rules):
    for number, rule in enumerate(rules):
        world.note(f"MEM-{number}", rule)


def candidates(world, prompt):
    return [note["id"] for note in world.cli("recall", prompt, "--explain", "--json").json]


@pytest.mark.parametrize("language", STORES)
def test_function_words_do_not_match_and_inflected_words_do(world, language):
    rules, unrelated, related = STORES[language]
    write(world, rules)

    assert candidates(world, unrelated) == []
    assert world.brief(related).splitlines()[1:] == [f"- {rules[0]} (MEM-0)"]


@pytest.mark.parametrize(
    ("language", "prompt", "found"),
    [
        ("french", "masque une adresse", "MEM-2"),
        ("japanese", "マイグレーションを書いて", "MEM-3"),
        ("spanish", "factura duplicada", "MEM-0"),
    ],
)
def test_elisions_compounds_and_prompts_that_show_no_language(world, language, prompt, found):
    write(world, STORES[language][0])
    assert candidates(world, prompt) == [found]


@pytest.mark.parametrize("word", ["die", "con", "test", "post", "pour", "hat", "os"])
@pytest.mark.parametrize("beside", [[], STORES["german"][0][:1] + STORES["spanish"][0][:1]])
def test_english_words_that_are_function_words_elsewhere(world, word, beside):
    write(world, [f"Log each {word}", "Keep timestamps exact", "Pin versions", *beside])
    assert candidates(world, f"handle {word}") == ["MEM-0"]


def test_a_borrowed_word_is_found_from_either_language(world):
    write(world, ["Las pruebas se ejecutan en Docker", "Reviewers see every container"])

    assert candidates(world, "restart docker") == ["MEM-0"]
    assert candidates(world, "borra los containers de la nube") == ["MEM-1"]


def test_a_near_note_is_found_in_another_language(world):
    write(world, ["Суммы храним в копейках", "Сумму округляем до копейки", "Даты только в UTC"])
    store = Store(world.place)
    assert [note.id for note in store.nearest(store.get("MEM-0"))] == ["MEM-1"]


@pytest.mark.parametrize("noun", ["경로", "결과", "값", "메시지", "디스플레이", "권한", "테스트"])
@pytest.mark.parametrize("particle", ["을", "는", "에서", "에서는", "들을"])
def test_a_korean_noun_has_one_stem(noun, particle):
    assert korean.stem(noun + particle) == korean.stem(noun) != ""


@pytest.mark.parametrize(
    ("rule", "opposite"),
    [("Usa tabuladores", "Nunca usa tabuladores"), ("タブを使う", "タブを使わない")],
)
def test_statements_are_compared_with_their_negations(rule, opposite):
    assert Analyzer().terms(rule) != Analyzer().terms(opposite)
