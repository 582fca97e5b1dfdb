//! Weight matrices and entity tables as spreadsheets save them: read alike, or refused by the cell.

mod columns;
mod footers;
mod members;
mod stored;

use crate::sandbox::{Outcome, Sandbox};

const MAP: &str = "fcm m() {
    input has_cup = 1
    concept worry
    decision get_sample
    weights \"sheet.csv\"
}";
const MATRIX: &str = ",has_cup,worry,get_sample\nhas_cup,0,-0.5,1\nworry,0,0,0.25\n";

const STAFF: &str = "
    type Clerk: Agent { pay: Number = 0; desks: Int = 0; motto: Text = \"\" }
    world { staff: Clerk from \"sheet.csv\" }";

fn weighed(sheet: impl AsRef<[u8]>) -> Outcome {
    Sandbox::with(MAP).file("sheet.csv", sheet).evt("query main.evt m().worry m().get_sample")
}

fn staffed(sheet: &str) -> Outcome {
    Sandbox::with(STAFF).file("sheet.csv", sheet).evt("query main.evt ann.pay ann.desks ann.motto")
}

#[test]
fn a_matrix_reads_as_the_clean_one_does() {
    let utf16 = format!("\u{feff}{}", MATRIX.replace(',', "\t"));
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sheets = [
        MATRIX,
        "\u{feff};has_cup;worry;get_sample\r\nhas_cup;0;-0,5;1,000\r\nworry;0;0;0,25\r\n",
        "sep=;\nRiver City;;;\n;;;\n;Has Cup;WORRY;Get sample\nHas cup;;−0,5;+1\n\n;;;\nworry;;;,25\n",
        "\"\",\"Has cup\",\"Worry\",\"getSample\"\n\"Has cup\",\"\",\"-0,5\",\"1\"\n\"Worry\",,,2.5E-01",
        ",,,,,\n,From / to,get-sample,worry,,\n,worry,0.25\n,has_cup, 1.00E+00 , -.5 ,,\n",
        &MATRIX.replace('\n', "\r"),
        ",Has cup?,(Worry),Get/sample\n*Has cup*,NA,-50%,100 %\nWorry:,,,25%\n",
        ",has_cup,worry,get_sample,Total,Why\nhas_cup,0,-0.5,1,0.5,a guess\nworry,0,0,0.25,0.25\nTotal,0,-0.5,1.25\n",
        &format!("```csv\n{MATRIX}\nSource: a workshop\n```\n"),
    ];
    for sheet in sheets.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        assert_eq!(weighed(sheet).exits(0).stdout, "-0.5\n0.875\n");
    }
}

#[test]
fn a_faulty_matrix_gives_the_row_the_column_and_the_cause() {
    for (from, to, message) in [
        ("0.25", "strong", "row 3, column D: cannot read `strong` as a `Number`"),
        ("0.25", "#DIV/0!", "row 3, column D: cannot read `#DIV/0!`"),
        ("0.25", "--0.25", "row 3, column D: cannot read"),
        ("0.25", "0 1", "row 3, column D: cannot read"),
        ("0.25", "25", "row 3, column D: the weight of `worry -> get_sample` is 25"),
        ("0.25", "0,25", "row 3, column E: this cell is under no heading"),
        ("0.25", "\"0.25", "row 3, column D: this quote is never closed"),
        ("\nworry", "\n\r\n\nwory", "row 5, column A: `m` has no concept `wory`"),
        ("\nworry", "\r\n", "row 3, column A: this row has no name"),
        ("\nworry", "\nHas cup", "row 3, column A: there are two rows for `Has cup`"),
        (",worry,", ",wory,", "row 1, column C: `m` has no concept `wory`"),
        (",worry,", ",\"Has\ncup\",", "row 1, column C: there are two columns"),
        (",has_cup,worry,get_sample\n", "", "has no header row"),
        ("has_cup,0,-0.5,1\nworry,0,0,0.25\n", "", "has no rows of weights"),
    ] {
        weighed(MATRIX.replace(from, to)).exits(1).complains(message);
    }
}

#[test]
fn a_heading_that_fits_two_concepts_is_refused() {
    Sandbox::with(MAP.replace("concept worry", "concept worry; concept Worry"))
        .file("sheet.csv", MATRIX.replace("worry", "WORRY"))
        .evt("check main.evt")
        .complains("row 1, column C: `WORRY` may be `worry` or `Worry`");
}

#[test]
fn a_concept_may_be_called_as_a_total_is() {
    let sandbox = Sandbox::with(MAP.replace("worry", "total"))
        .file("sheet.csv", MATRIX.replace("worry", "Total"));
    assert_eq!(sandbox.evt("query main.evt m().get_sample").exits(0).stdout, "0.875\n");
}

#[test]
fn a_table_of_entities_reads_as_the_clean_one_does() {
    for sheet in [
        "name,pay,desks,motto\nann,1200.5,3,Onwards\n",
        "\u{feff}Staff;;;\r\n\r\nName;Pay;DESKS;Motto\r\n;;;\r\nann;1\u{a0}200,50;3,0;Onwards\r\n",
        "name, pay, desks, motto\nann, 1.2005E+03, +3, \"Onwards\"\n",
        ",,name,motto,desks,pay\n,0,ann,Onwards,3.00,\"1200,5\"\n",
    ] {
        assert_eq!(staffed(sheet).exits(0).stdout, "1200.5\n3\n\"Onwards\"\n", "{sheet}");
    }
}

#[test]
fn a_faulty_table_of_entities_gives_the_row_the_column_and_the_cause() {
    for (sheet, message) in [
        ("name,pay\nann,\"1,200\"", "row 2, column B: `1,200` may have a decimal point"),
        ("name\tpay\nann\t1,200", "row 2, column B: `1,200` may have a decimal point"),
        ("name;pay\nann;1.200", "row 2, column B: `1.200` may have a decimal point"),
        ("name;desks\nann;1,000", "row 2, column B: `1,000` may have a decimal point"),
        ("name;pay\nann;1.200,50", "row 2, column B: cannot read"),
        ("name,desks\nann,2.5", "row 2, column B: expected an `Int`"),
        ("name,motto,pay\nann,\"a\n\"\"b\"\"\",lots", "row 2, column C: cannot read `lots`"),
        ("name,motto\nann,\"Onwards\nbob,Upwards", "row 2, column B: this quote is never closed"),
        ("Staff\nname,pay,Pay\nann,1,2", "row 2, column C: there are two columns"),
    ] {
        staffed(sheet).exits(1).complains(message);
    }
}
