//! What the words at the start of a row say of it.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

/// Each is in lower case, with no spaces or accents.
type Words = LazyLock<FxHashSet<&'static str>>;

/// Totals that nobody and nothing is called.
static SUBTOTALS: Words = Words::new(|| {
    listed(
        "subtotal subtotals grandtotal sumtotal totalgeneral totalgeral totalgenerale \
    totalegenerale totalecomplessivo soustotal subtotale subtotaal eindtotaal zwischensumme \
    gesamtsumme gesamtergebnis teilergebnis delsumma totalsumma geneltoplam aratoplam \
    общииитог 小计 小計 소계",
    )
});

/// Totals and means.
static SUMMARIES: Words = Words::new(|| {
    listed(
        "total totals totaux totale totales totali totais totaal totalt ialt yhteensa \
    summe gesamt insgesamt somme razem ogołem łacznie celkem spolu soucet osszesen ukupno toplam \
    jumlah tong tongcong итого итог всего сумма разом усього всього συνολο 合计 合計 总计 總計 総計 总和 \
    합계 총계 المجموع الاجمالي סהכ कुल รวม \
    average averages avg overall median moyenne mediane mittelwert durchschnitt promedio mediana \
    gemiddelde gemiddeld medelvarde genomsnitt gennemsnit gjennomsnitt keskiarvo srednia prumer atlag \
    ortalama ratarata среднее середнє 平均 平均值 平均値 평균 المتوسط ממוצע औसत",
    )
});

/// Totals and means that are also names.
static NAMESAKES: Words =
    Words::new(|| listed("sum sums mean means suma summa soma somma som media medie medel"));

/// Other statistics. They may be names too, and a footer seldom begins with one.
static STATISTICS: Words = Words::new(|| {
    listed(
        "min max minimum maximum count n sd std stdev stddev standarddeviation variance \
    range mode anzahl all",
    )
});

/// A note may begin with one of these and a colon.
static NOTE_HEADS: Words = Words::new(|| {
    listed(
        "source sources note notes nb remark remarks comment comments legend key date \
    author updated quelle quellen stand hinweis anmerkung remarque fuente fuentes nota notas fonte \
    bron kalla kilde zrodło источник примечание 注 备注 来源 资料来源 出典 출처",
    )
});

/// A note may begin with one of these phrases, or with the line that a program adds to an export.
const NOTE_OPENINGS: [&str; 12] = [
    "generated ",
    "exported ",
    "printed on ",
    "created on ",
    "created by ",
    "prepared by ",
    "downloaded ",
    "last updated",
    "data from ",
    "as of ",
    "end of report",
    "copyright ",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Title {
    /// `Subtotal`, or any word for a total that is set off as a heading is: `Sum:`.
    Heading,
    /// `Total` or `Average`
    Summary,
    /// `Sum` or `Mean`
    Namesake,
    /// Several words, of which the first or the last is for a total: `Total staff`, or `Average Joe`.
    Phrase,
    /// `Max` or `Count`
    Statistic,
    /// `Source: staff survey`, or a comment or footnote.
    Note,
    /// It reads like a sentence, but a thing may be so called.
    Prose,
    Name,
}

impl Title {
    pub fn of(text: &str) -> Title {
        let words = words_of(text);
        let whole = words.concat();
        let is_total = |word: &String| {
            [&SUBTOTALS, &SUMMARIES, &NAMESAKES].iter().any(|it| it.contains(word.as_str()))
        };
        let is_set_off = text.ends_with([':', '：', '=', '*']);
        if SUBTOTALS.contains(whole.as_str())
            || (is_set_off && (is_total(&whole) || STATISTICS.contains(whole.as_str())))
        {
            Title::Heading
        } else if SUMMARIES.contains(whole.as_str()) {
            Title::Summary
        } else if NAMESAKES.contains(whole.as_str()) {
            Title::Namesake
        } else if STATISTICS.contains(whole.as_str()) {
            Title::Statistic
        } else if is_note(text, &words) {
            Title::Note
        } else if is_phrase(&words) {
            Title::Phrase
        } else if words.len() >= 5
            || text.contains([':', '：'])
            || (words.len() >= 3 && text.ends_with('.'))
        {
            Title::Prose
        } else {
            Title::Name
        }
    }
}

/// Whether a heading is that of a column of totals or means.
pub(in crate::compile) fn is_summary(heading: &str) -> bool {
    matches!(Title::of(heading), Title::Heading | Title::Summary | Title::Namesake | Title::Phrase)
}

/// `Suma Rao` and `Ann Sum` are people, so a word that is also a name counts only before `of`.
fn is_phrase(words: &[String]) -> bool {
    let is_total =
        |word: &String| SUMMARIES.contains(word.as_str()) || SUBTOTALS.contains(word.as_str());
    match words {
        [first, second, ..] if NAMESAKES.contains(first.as_str()) && second == "of" => true,
        [first, .., last] => is_total(first) || is_total(last),
        _ => false,
    }
}

fn is_note(text: &str, words: &[String]) -> bool {
    let head = text.split_once([':', '：']).map(|(head, _)| words_of(head).concat());
    // `#1` is a name.
    let is_marked = text.strip_prefix(['#', '*', '†', '©', '※']).is_some_and(|rest| {
        !rest.starts_with(|next: char| next.is_ascii_digit())
            && !text.ends_with('*')
            && words.len() > 1
    });
    let is_count = matches!(words, [count, rows, ..] if count.parse::<u64>().is_ok()
        && matches!(rows.as_str(), "row" | "rows" | "record" | "records"));
    let is_page = matches!(words, [page, _, of, _] if page == "page" && of == "of");
    let lower = text.to_lowercase();
    head.is_some_and(|head| NOTE_HEADS.contains(head.as_str()))
        || NOTE_OPENINGS.iter().any(|opening| lower.starts_with(opening))
        || text.starts_with("# ")
        || text.starts_with("//")
        || is_marked
        || is_count
        || is_page
}

fn listed(words: &'static str) -> FxHashSet<&'static str> {
    words.split(' ').collect()
}

/// In lower case, with no accents or punctuation.
fn words_of(text: &str) -> Vec<String> {
    let is_accent = |letter: &char| matches!(letter, '\u{300}'..='\u{36f}' | '\u{653}'..='\u{655}');
    let plain: String = text.to_lowercase().nfkd().filter(|it| !is_accent(it)).nfc().collect();
    let words = plain.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
