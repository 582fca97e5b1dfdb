//! Tells apart the rows of a sheet or a floor plan that have the same name, or none.

use rustc_hash::FxHashMap;

use crate::ir::{Expr, Population, Program, TableId, expr_listing};

type Cells = [(TableId, Expr)];

pub(super) struct Member<'a> {
    pub name: &'a str,
    pub is_label: bool,
    /// Its number in its group, or 0 if it is alone.
    pub place: u32,
    cells: &'a Cells,
}

/// The members of a group that came from rows. `counterpart` is the group of that name in the other scenario.
pub(super) fn members_of<'a>(
    group: Option<&'a Population>,
    counterpart: Option<&Population>,
) -> Vec<Member<'a>> {
    let Some(group) = group else { return Vec::new() };
    // A floor plan makes no group of a single feature.
    if group.count.is_none()
        && counterpart.is_some_and(|it| it.members.is_none() && !it.rows.is_empty())
    {
        return vec![Member { name: "", is_label: false, place: 0, cells: &group.values }];
    }
    let count = group.members.as_ref().map_or(group.rows.len(), Vec::len);
    let member = |row: usize| {
        let named = group.members.as_ref().map(|members| &members[row]);
        Member {
            name: named.map_or("", |it| &it.name),
            is_label: named.is_some_and(|it| it.is_label),
            place: row as u32 + 1,
            cells: group.rows.get(row).map_or(&[], Vec::as_slice),
        }
    };
    (0..count).map(member).collect()
}

/// For each new row, the position of the old one that it is, or a number past them all if it is none of those.
///
/// Rows go by all their cells, then by where they are on the map, and then by their first cell. If as many old rows as
/// new ones are left over, they have been edited, and go by their order.
pub(super) fn pair_namesakes(
    (old, before): (&Program, &[Member]),
    (new, now): (&Program, &[Member]),
) -> Vec<u32> {
    if before.len() == 1 && now.len() == 1 {
        return vec![0];
    }
    let mut pairs: Vec<Option<usize>> = vec![None; now.len()];
    let mut left: Vec<usize> = (0..before.len()).collect();
    let keys: [fn(usize, TableId) -> bool; 3] = [
        |_, _| true,
        |_, table| matches!(table, TableId::POS | TableId::AREA),
        |position, _| position == 0,
    ];
    for (pass, is_key) in keys.into_iter().enumerate() {
        let key = |program: &Program, member: &Member| -> Vec<(String, String)> {
            let cells = member.cells.iter().enumerate().filter(|(at, cell)| is_key(*at, cell.0));
            let text = |(table, value): &(TableId, Expr)| {
                (program.tables[*table].name.clone(), expr_listing(program, value))
            };
            cells.map(|(_, cell)| text(cell)).collect()
        };
        let mut waiting = FxHashMap::<_, Vec<usize>>::default();
        left.drain(..)
            .rev()
            .for_each(|row| waiting.entry(key(old, &before[row])).or_default().push(row));
        for (pair, member) in pairs.iter_mut().zip(now).filter(|(pair, _)| pair.is_none()) {
            let key = Some(key(new, member)).filter(|key| pass == 0 || !key.is_empty());
            *pair = key.and_then(|key| waiting.get_mut(&key)?.pop());
        }
        left.extend(waiting.into_values().flatten());
        left.sort_unstable();
    }
    if pairs.iter().filter(|pair| pair.is_none()).count() != left.len() {
        left.clear();
    }
    let mut spare = left.into_iter().chain(before.len()..);
    pairs.into_iter().filter_map(|pair| pair.or_else(|| spare.next())).map(|it| it as u32).collect()
}
