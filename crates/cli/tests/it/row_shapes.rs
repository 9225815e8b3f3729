//! Rows files whose lines are not each one job, and the sound files that resemble them.

use crate::desk::{Desk, Said};

/// Tries `rows` with a workflow that pays, and takes `payee`, `amount` and an optional `note`.
#[track_caller]
fn dry_run(desk: &Desk, code: i32, rows: &str) -> Said {
    desk.write("rows.csv", rows);
    desk.expect(code, "batch fixtures/batch/pay.json --rows rows.csv --dry-run")
}

#[test]
fn a_total_is_refused_wherever_it_stands() {
    let desk = Desk::with_fixtures();
    for (rows, number, side) in [
        ("A,1.50\nB,2.00\nTotal,3.50\n\nExported,0", 4, "above"),
        ("Total,3.50\nA,1.50\nB,2.00", 2, "below"),
        ("A,1.50\nB,2.00\nSubtotal,3.50\nC,4.00", 4, "above"),
        ("A,1.50\nB,2.00\nSubtotal,3.50\nC,4.00\nSubtotal,4.00\nD,9.00", 6, "above"),
        ("A,1.50\nB,2.00\nMay total,3.50\nC,4.00\nD,1.00\nJune total,5.00\nE,9.00", 7, "above"),
        ("A,1.10\nB,2.20\nTotal for May,3.30\nC,4.00", 4, "above"),
        ("Grand total,7.50\nA,1.50\nB,2.00\nSubtotal,3.50\nC,4.00", 2, "below"),
    ] {
        dry_run(&desk, 2, &format!("payee,amount\n{rows}\n"))
            .mentions(&format!("row {number} is the total of the rows {side} it"));
    }
    for sound in [
        "payee,amount\nA,50.00\nTotal Energies,50.00\nB,50.00\n",
        "id,payee,amount\n1,A,5.00\n2,B,6.00\n3,Total Energies,7.00\n4,C,8.00\n",
        "year,payee,amount\n2026,A,5.00\n2026,Total,6.00\n2026,B,7.00\n",
        "payee,amount\nA,50.00\nB,50.00\nTotal Energies,100.00\nC,20.00\n",
        "payee,amount\nTotal Energies,100.00\nA,50.00\nB,50.00\nC,20.00\n",
        "payee,amount,note\nA,100.00\nB,150.00\nC,250.00,lump sum\nD,75.00\n",
        "payee,amount\nA,10\nB,20\nDim Sum House,31\nC,5\n",
        "payee,amount\nA,10\nB,20\nDim Sum,30\nC,5\n",
        "payee,amount\nA,10\nB,20\nTotal,31\nC,5\n",
        "id,payee,amount\n1,A,5.00\n2,B,6.00\n3,Total,7.00\n4,C,8.00\n",
    ] {
        dry_run(&desk, 0, sound);
    }
}

#[test]
fn stray_quotes_are_told_from_a_cell_of_several_lines() {
    let desk = Desk::with_fixtures();
    for rows in ["A,2.00,\"\nB,3.00,\"", "A,1.50,\"5 pipe\nB,2.00,3 pipe\""] {
        dry_run(&desk, 2, &format!("payee,amount,note\n{rows}\nC,4.00,x\n"))
            .mentions("row 2 has a quote that takes what looks like another row");
    }
    for sound in [
        "payee,amount,note\nA,1.50,\"Ann\nMain Street, 12, Oslo\"\n",
        "payee,note,amount\nA,\"Main Street, 12\nOslo, Norway\",1.50\n",
        "amount,payee,address\n30.00,A,\"Ann Lee\n12, Rue de Rivoli, Paris\"\n",
        "amount,payee,address\n30,A,\"Ann Lee\n12, Rue de Rivoli, Paris\"\n",
        "id,payee,amount,address\n1,A,30.00,\"Ann Lee\n12, MG Road, Indiranagar, Bangalore\"\n",
        "payee,amount,note\nA,30.00,\"Invoices\n1001,1002,1003\"\n",
        "payee,amount,note\nA,30.00,\"Lessons\nMarch 3,10,17\"\n",
    ] {
        dry_run(&desk, 0, sound);
    }
}

#[test]
fn a_short_row_is_refused_only_if_a_value_may_have_slipped() {
    let desk = Desk::with_fixtures();
    dry_run(&desk, 2, "payee,note,amount,invoice\nA,x,1.50,1001\nB,2.00,1002\n")
        .mentions("row 3 has 3 cells, but the header has 4, and `2.00` under `note` may belong");
    dry_run(&desk, 2, "amount,payee,note\n1.50,Smith, Ann\n2.00,B\n")
        .mentions("row 2, column `payee`: `Smith, Ann` may be one value or two cells");
    for sound in [
        "payee,note,amount,invoice\nA,x,1.50,1001\nB,y,2.00\nC,,3.00\nD,2.00,1002,\n",
        "payee,amount,note,remark\nA,1.50,,check\nB,2.00,March\nC,3.00\n",
        "payee,amount,memo,invoice\nA,1.50,x,1001\nB,2.00,1002\n",
        "amount,payee,note\n1.50, A, March\n2.00, B\n",
        "amount,payee,note\n1.50,A, March\n2.00,B,\n",
        "payee,amount,note,remark\nA,1.50,1001,late\nB,2.00,INV-1002\nC,3.00,1003\n",
        "payee,amount,note,invoice\nA,1.50,,1001\nB,2.00,4711\n",
        "amount,payee,invoice\n1.50,Ann,1001\n2.00,Nan\n",
    ] {
        dry_run(&desk, 0, sound);
    }
}

#[test]
fn an_escape_that_is_taken_literally_is_noted() {
    let desk = Desk::with_fixtures();
    dry_run(&desk, 0, "payee,amount,note\n\"The \\\"Gas\\\" co\",1.50,=\"007\"\n")
        .mentions("row 2, column `payee`: a backslash escapes nothing")
        .mentions("row 2, column `note`: `=\"007\"` is not read as a formula");
}
