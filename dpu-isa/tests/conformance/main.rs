//! The crate against the reference tables of encodings, conditions and vectors.

mod reference;

use dpu_isa::Instruction;
use reference::{Random, Table};

#[test]
fn vectors_decode_print_parse_and_encode() {
    let Some(rows) = reference::rows("vectors.tsv") else { return };
    assert_eq!(rows.len(), 3116);
    for row in rows {
        let (word, text) = (u64::from_str_radix(&row[0], 16).unwrap(), &row[2]);
        let instruction = Instruction::decode(word).unwrap_or_else(|e| panic!("{text}: {e}"));
        assert_eq!(&instruction.to_string(), text);
        assert_eq!(text.parse(), Ok(instruction), "{text}");
        assert_eq!(instruction.encode(), Ok(word), "{text}");
    }
}

#[test]
fn every_form_round_trips_with_every_condition() {
    let Some(table) = Table::load() else { return };
    assert_eq!(table.forms.len(), 1078);
    let mut random = Random(1);
    for form in &table.forms {
        let conditions = form.conditions.iter().flat_map(|condition| [Some(condition); 3]);
        for condition in conditions.chain([None; 24]) {
            let word = form.random(condition, &mut random);
            let text = form.text(word, condition);
            let instruction = Instruction::decode(word).unwrap_or_else(|e| panic!("{text}: {e}"));
            assert_eq!(instruction.encode(), Ok(word), "{text}");
            let expected =
                if form.is_safe_access() { as_written(instruction) } else { instruction };
            assert_eq!(text.parse(), Ok(expected), "{text}");
            assert_eq!(Some(instruction.to_string()), table.text(word), "{}", form.name);
        }
    }
}

/// Only the letter of the base register marks these forms, and a constant register has none.
fn as_written(mut instruction: Instruction) -> Instruction {
    if let Instruction::Load { access, .. } | Instruction::Store { access, .. } = &mut instruction {
        access.safe = access.base.reg().is_some();
    }
    instruction
}

fn assert_agrees(table: &Table, word: u64) {
    let expected = table.base_form(word).map(|form| &form.name);
    let decoded = Instruction::decode(word);
    assert_eq!(decoded.is_ok(), expected.is_some(), "{word:#x}: {decoded:?}, not {expected:?}");
}

#[test]
fn random_words_decode_exactly_when_the_table_has_them() {
    let Some(table) = Table::load() else { return };
    let mut random = Random(2);
    for _ in 0..50_000 {
        assert_agrees(&table, random.bits() >> 16);
        // Most forms have many fixed zeros, which sparse words hit more often.
        assert_agrees(&table, (random.bits() & random.bits()) >> 16);
    }
}

#[test]
fn words_next_to_valid_ones_decode_exactly_when_the_table_has_them() {
    let Some(table) = Table::load() else { return };
    let mut random = Random(3);
    for form in &table.forms {
        for bit in 0..64 {
            let word = form.random(None, &mut random) ^ (1 << bit);
            assert_agrees(&table, word);
            assert_agrees(&table, word ^ (1 << (random.bits() % 48)));
        }
    }
}
