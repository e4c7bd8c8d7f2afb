//! Loaded code may reflect on whatever it may link to, and on all of the application.

use super::super::{Analysis, Site, Why};
use super::{Lists, shown_fields, shown_methods};
use ibrik_runtime_core::ClassId;

impl Analysis<'_> {
    /// `site` stands for the loaded code.
    pub(in super::super) fn offer_to_reflection(&mut self, class: ClassId, site: Site) {
        let (why, is_application) = (Why::Runtime, self.is_application(class));
        self.search.any_proxy = self.search.any_proxy.or(Some(site));
        self.list(class, Lists { fields: true, methods: true, constructors: true }, why);
        self.name_class(class);
        for method in shown_methods(self.universe, class) {
            if is_application || self.reach.open.exposes(&self.universe[method]) {
                self.want_method(method, why);
            }
        }
        for field in shown_fields(self.universe, class) {
            if is_application || self.reach.open.fields.contains(&field) {
                self.want_field(field, why);
            }
        }
        if is_application {
            self.want_instances(class, why);
        }
    }
}
