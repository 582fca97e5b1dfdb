//! Totals, notes and repeated headers make no entity, and nobody vanishes unremarked.

use crate::sandbox::Sandbox;

const CLERKS: &str = "type Clerk: Agent { pay: Number = 0; shift: Duration = 0s; job: Text = \"\" }
    world { staff: Clerk from \"sheet.csv\" }";
const TWO: &str = "name,pay\nann,10\nbob,20\n";

fn with(sheet: &str) -> Sandbox {
    Sandbox::with(CLERKS).file("sheet.csv", sheet)
}

/// How many clerks there are, and which rows are said to be left out.
#[track_caller]
fn reading(sheet: &str) -> (usize, Vec<u64>) {
    let sandbox = with(sheet);
    let count = sandbox.evt("query main.evt count(c:Clerk)").exits(0).stdout;
    let found = sandbox.evt("check main.evt --format json").json();
    let left_out = found.iter().filter(|it| it["code"] == "E0213");
    (count.trim().parse().unwrap(), left_out.map(|it| it["line"].as_u64().unwrap()).collect())
}

#[test]
fn a_last_row_of_totals_or_a_note_is_left_out() {
    for footer in [
        "Total,30",
        "TOTAL:,",
        "**Total**,**30**",
        "Grand total,31",
        "Total staff,30",
        "Sum,30",
        "Mean,15",
        "Average,15.0",
        "Summe,30",
        "Total général,30",
        "Moyenne,15",
        "Promedio,15",
        "Média,15",
        "Итого,30",
        "Общий итог,30",
        "合計,30",
        "평균,15",
        "Σύνολο,30",
        "Yhteensä,30",
        "Ogółem,30",
        "المجموع,30",
        ",30",
        ",15",
        ",=SUM(B2:B3)",
        "Source: staff survey",
        "Source: survey, 2024, p. 3",
        "* before tax",
        "# by hand",
        "Generated on 1 May",
        "(2 rows)",
        "Name,Pay",
        "```",
    ] {
        assert_eq!(reading(&format!("{TWO}{footer}\n")), (2, vec![4]), "{footer}");
    }
}

#[test]
fn footers_of_every_shape_are_left_out() {
    for (sheet, rows) in [
        (
            &*format!("{TWO}Total,30\nMin,10\nMax,20\nCount,2\n\nAll pay is by the hour.\n"),
            vec![4, 5, 6, 7, 9],
        ),
        (&format!("{TWO}\nPay is before tax and other charges\n"), vec![5]),
        (&format!("```csv\n{TWO}```\n"), vec![5]),
        ("name,pay\nann,10\n\u{feff}name,pay\nbob,20\n", vec![3]),
        ("name,pay\nTotal,30\nann,10\nbob,20\n", vec![2]),
        ("name,pay\nann,10\nSubtotal,10\n# nights\nbob,20\nSubtotal,20\n", vec![3, 4, 6]),
        ("id,name,pay\n1,ann,10\n2,bob,20\nTotal,2,30\nSource: the payroll\n", vec![4, 5]),
        (",name,pay\n,ann,10\n,bob,20\nNote: a guess\n", vec![4]),
        ("name;pay;shift\nann;700,5;0:30:00\nbob;800;1:00:00\n;1.500,5;1:30:00\n", vec![4]),
        ("| name | pay |\n|:---|---:|\n| ann | 10 |\n| bob | 20 |\n", vec![]),
        ("name\nann\nbob\nTotal\n", vec![4]),
        ("name,pay,job\nann,10,cook\nbob,20,maid\nMean,15,NA\n", vec![4]),
    ] {
        assert_eq!(reading(sheet), (2, rows), "{sheet}");
    }
    let sections = "name,pay\na,1\nb,2\nSum,3\nc,3\nd,4\nSum,7\ne,1\nf,1\n";
    assert_eq!(reading(sections), (6, vec![4, 7]));
}

#[test]
fn whoever_only_looks_like_a_footer_is_kept() {
    for rest in [
        "Sum,30\ncal,40",
        "Mean,15\ncal,40",
        "Sum,30\nMean,15\ncal,1",
        "Total,7\ncal,40",
        "Max,20",
        "Min,10",
        "Suma Rao,30",
        "cal,30",
        "cal",
        "\ncal",
        "Cal Lee",
        ",7",
        "#1,5",
        "Source,5",
        "Step 2: Burning,5",
        "Average Joe,3\ncal,4",
        "Dr. Jo Smith Jr.,4",
    ] {
        let rows = rest.lines().filter(|line| !line.is_empty()).count();
        assert_eq!(reading(&format!("{TWO}{rest}\n")), (2 + rows, vec![]), "{rest}");
    }
    for sheet in [
        "name,pay,job\nann,10,cook\nbob,20,cook\nSum,30,maid\n",
        "name,pay\n,10\n,20\n,30\n",
        "name\nann\nMean\nbob\n",
        "name\nTotal\nann\nbob\n",
        "name\nthe key\nthe lamp\nthe door to the old cellar\n",
        "job,name,pay\ncook,ann,10\ncook,bob,20\nTotal,cal,30\n",
        "name,pay\n\nann,10\n\nbob,20\n\nCal\n",
    ] {
        assert_eq!(reading(sheet), (3, vec![]), "{sheet}");
    }
}

#[test]
fn a_last_row_that_may_be_either_is_refused() {
    for (rest, row) in [
        ("Mean,7", 4),
        ("Average Joe,3", 4),
        ("Min,10\nMax,20\nMean,15", 4),
        ("\nConfidential", 5),
        ("\n,31", 5),
        ("Ask the office for the newest list", 4),
        ("Total,30\n\nCal", 6),
    ] {
        let outcome = with(&format!("{TWO}{rest}\n")).evt("run main.evt").exits(1);
        outcome.complains("this row may be data").complains(&format!("sheet.csv:{row}:"));
    }
}

#[test]
fn a_comment_where_the_sheet_is_read_allows_its_warnings() {
    let source = "# allow E0213\n# allow E0114\nworld { all: Thing from \"sheet.csv\" }";
    let sandbox = Sandbox::with(source).file("sheet.csv", format!("{TWO}Total,30\n"));
    sandbox.evt("check main.evt --deny-warnings").exits(0);
}

#[test]
fn many_rows_that_are_left_out_hide_no_error() {
    let sheet = format!("{TWO}{}cal,lots\n", "name,pay\n".repeat(3_000));
    with(&sheet).evt("run main.evt").exits(1).complains("cannot read `lots`");
}
