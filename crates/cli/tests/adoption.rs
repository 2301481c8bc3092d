//! init, uninstall, doctor and the hook managers.
