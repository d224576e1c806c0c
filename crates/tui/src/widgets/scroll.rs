//! Scrolling by rows through blocks whose height is known only once they are rendered.
//!
//! Only the blocks near the screen and those at the end are rendered, so a frame costs the same
//! however long the text is.

use std::rc::Rc;

use loompad_display::Line;

use crate::actions::Motion;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub block: usize,
    pub row: usize,
}

impl Spot {
    pub const END: Self = Self::at(usize::MAX);

    pub const fn at(block: usize) -> Self {
        Self { block, row: 0 }
    }
}

#[derive(Default)]
pub struct Scroll {
    pub top: Spot,
    /// Rows to move by at the next layout.
    pending: isize,
    height: usize,
}

pub struct Layout {
    /// Each with its block.
    pub rows: Vec<(usize, Line)>,
    pub is_at_end: bool,
}

impl Scroll {
    pub fn by(&mut self, rows: isize) {
        self.pending += rows;
    }

    pub fn to(&mut self, top: Spot) {
        (self.top, self.pending) = (top, 0);
    }

    pub fn go(&mut self, motion: Motion) {
        let page = self.height.saturating_sub(2).max(1).cast_signed();
        match motion {
            Motion::Up => self.by(-1),
            Motion::Down => self.by(1),
            Motion::PageUp => self.by(-page),
            Motion::PageDown => self.by(page),
            Motion::Top => self.to(Spot::default()),
            Motion::Bottom => self.to(Spot::END),
        }
    }

    pub fn lay_out(
        &mut self,
        blocks: usize,
        height: usize,
        render: &mut impl FnMut(usize) -> Rc<[Line]>,
    ) -> Layout {
        self.height = height;
        let last = Spot::at(blocks).back(height, render);
        let mut top = self.top.min(last);
        if top.row > 0 {
            // The block may have shrunk, on a wider screen or by folding.
            top.row = top.row.min(render(top.block).len().saturating_sub(1));
        }
        let pending = std::mem::take(&mut self.pending);
        let [up, down] = [pending.min(0), pending.max(0)].map(isize::unsigned_abs);
        self.top = top.back(up, render).on(down, blocks, render).min(last);

        let (mut rows, mut skipped) = (Vec::new(), self.top.row);
        for block in self.top.block..blocks {
            if rows.len() == height {
                break;
            }
            let lines = render(block);
            let shown = lines.iter().skip(std::mem::take(&mut skipped)).take(height - rows.len());
            rows.extend(shown.map(|line| (block, line.clone())));
        }
        Layout { rows, is_at_end: self.top >= last }
    }
}

impl Spot {
    /// It stops at the start.
    pub fn back(mut self, mut rows: usize, render: &mut impl FnMut(usize) -> Rc<[Line]>) -> Self {
        while rows > self.row && self.block > 0 {
            rows -= self.row;
            self.block -= 1;
            self.row = render(self.block).len();
        }
        Self { row: self.row.saturating_sub(rows), ..self }
    }

    /// It stops past the last block.
    pub fn on(
        self,
        rows: usize,
        blocks: usize,
        render: &mut impl FnMut(usize) -> Rc<[Line]>,
    ) -> Self {
        let mut row = self.row + rows;
        for block in self.block..blocks {
            match row.checked_sub(render(block).len()) {
                Some(beyond) => row = beyond,
                None => return Self { block, row },
            }
        }
        Self::at(blocks)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(500))]

        #[test]
        fn it_shows_what_a_flat_list_of_rows_would(
            heights in vec(0..6_usize, 0..12),
            height in 1..8_usize,
            moves in vec(-9..9_isize, 1..8),
        ) {
            let block = |at: usize| (0..heights[at]).map(move |row| Line::plain(format!("{at}.{row}")));
            let flat: Vec<_> = (0..heights.len()).flat_map(block).collect();
            let (mut scroll, mut top) = (Scroll::default(), 0_usize);
            let last = flat.len().saturating_sub(height);
            for rows in moves {
                scroll.by(rows);
                top = top.saturating_add_signed(rows).min(last);
                let layout = scroll.lay_out(heights.len(), height, &mut |at| block(at).collect());
                let shown: Vec<_> = layout.rows.into_iter().map(|(_, line)| line).collect();
                prop_assert_eq!(&shown[..], &flat[top..flat.len().min(top + height)]);
                prop_assert_eq!(layout.is_at_end, top == last);
            }
        }
    }
}
