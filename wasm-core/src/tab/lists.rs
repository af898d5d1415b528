//! For the bounded lists in which a tab keeps what waits for its counterpart.

use std::collections::VecDeque;

/// The oldest make room.
pub fn push_bounded<T>(list: &mut VecDeque<T>, item: T, most: usize) {
    list.push_back(item);
    list.drain(..list.len().saturating_sub(most));
}

/// Takes out the first that fits.
pub fn take<T>(list: &mut VecDeque<T>, fits: impl Fn(&T) -> bool) -> Option<T> {
    list.remove(list.iter().position(fits)?)
}
