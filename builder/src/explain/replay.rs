//! The replay file of a method, on request.

use super::{Explanation, best_matches};
use crate::record;
use crate::view::ClosedWorldView;

impl Explanation {
    /// The name and the replay file of each compiled method that `query` names.
    pub fn replay_files(&self, query: &str) -> Vec<(String, Vec<u8>)> {
        let (universe, compiled) = (&self.program.universe, self.contents.methods.keys().copied());
        let methods = best_matches(query, compiled, |&method| universe.display_method(method));
        let view = ClosedWorldView::new(&self.program);
        let file = |&method: &_| {
            let file = record::replay::file_of(&view, method, &self.options, universe);
            (universe.display_method(method), file)
        };
        crate::on_large_stack(1, || methods.iter().map(file).collect()).remove(0)
    }
}
