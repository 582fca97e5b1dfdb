pub(crate) fn listing() {}
