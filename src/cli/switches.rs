//! Parses flag values that are lists of `NAME`, `no-NAME`, `all` and `none`, applied in order.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Command};
use std::ffi::OsStr;
use wgslc::{Feature, Features, Flag, Workarounds};

/// One element of a list.
#[derive(Clone)]
pub struct Switch {
    /// `None` matches every name.
    name: Option<String>,
    is_enabled: bool,
}

/// Returns the command-line spelling of `flag`.
pub fn to_kebab_case<T>(flag: &Flag<T>) -> String {
    flag.name().replace('_', "-")
}

pub fn create_flag_parser<T>(flags: &'static [Flag<T>]) -> impl TypedValueParser<Value = Switch> {
    LazyParser(|| create_parser(flags.iter().map(to_kebab_case).collect()))
}

pub fn create_feature_parser() -> impl TypedValueParser<Value = Switch> {
    LazyParser(|| {
        let mut names = Vec::new();
        for name in Feature::list_all().map(|feature| feature.name().to_owned()) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        create_parser(names)
    })
}

/// Creates a parser on each use. Most commands use none, and listing their values is slow.
#[derive(Clone)]
struct LazyParser<F>(F);

impl<P: TypedValueParser, F: Fn() -> P + Clone + Send + Sync + 'static> TypedValueParser
    for LazyParser<F>
{
    type Value = P::Value;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> Result<P::Value, clap::Error> {
        self.0().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let values: Vec<_> = self.0().possible_values()?.collect();
        Some(Box::new(values.into_iter()))
    }
}

fn create_parser(names: Vec<String>) -> impl TypedValueParser<Value = Switch> {
    create_list_parser(["all", "none"].into_iter(), names)
}

/// Only `names` have `no-` forms, which errors and completions do not list.
fn create_list_parser(
    groups: impl Iterator<Item = &'static str>,
    names: Vec<String>,
) -> impl TypedValueParser<Value = Switch> {
    let named = names.iter().map(|name| PossibleValue::new(name).alias(format!("no-{name}")));
    let values = groups.map(PossibleValue::new).chain(named);
    PossibleValuesParser::new(values).map(|value| match (&*value, value.strip_prefix("no-")) {
        ("all" | "none", _) => Switch { name: None, is_enabled: value == "all" },
        (_, Some(name)) => Switch { name: Some(name.into()), is_enabled: false },
        (name, None) => Switch { name: Some(name.into()), is_enabled: true },
    })
}

/// An element of `--driver` is a profile or a switch of one workaround.
pub fn create_driver_parser() -> impl TypedValueParser<Value = Switch> {
    LazyParser(|| {
        let flags = Workarounds::FLAGS.iter().map(to_kebab_case);
        create_list_parser(Workarounds::list_profiles(), flags.collect())
    })
}

/// A profile adds its workarounds to those before it, except `none`, which removes them.
pub fn resolve_workarounds(switches: &[Switch]) -> Workarounds {
    let mut workarounds = Workarounds::DEFAULT;
    for Switch { name, is_enabled } in switches {
        let name = name.as_deref().unwrap_or(if *is_enabled { "all" } else { "none" });
        match Workarounds::for_profile(name) {
            Some(Workarounds::NONE) => workarounds = Workarounds::NONE,
            Some(profile) => workarounds = workarounds.union(profile),
            None => {
                let flag = Workarounds::FLAGS.iter().find(|flag| to_kebab_case(flag) == name);
                flag.expect("the parser accepted `name`").set(&mut workarounds, *is_enabled);
            }
        }
    }
    workarounds
}

/// Returns the value of the last switch that matches `name`, if any.
fn find_setting<'a>(
    mut switches: impl DoubleEndedIterator<Item = &'a Switch>,
    name: &str,
) -> Option<bool> {
    let is_match = |switch: &&Switch| switch.name.as_ref().is_none_or(|other| other == name);
    switches.rfind(is_match).map(|switch| switch.is_enabled)
}

/// Applies `switches` to the default value of `T`. The switch `all` enables the flags of `all`.
pub fn resolve_flags<T: Copy + Default>(flags: &[Flag<T>], all: T, switches: &[Switch]) -> T {
    let mut target = T::default();
    for flag in flags {
        let applies =
            |switch: &&Switch| switch.name.is_some() || !switch.is_enabled || flag.get(all);
        if let Some(is_enabled) =
            find_setting(switches.iter().filter(applies), &to_kebab_case(flag))
        {
            flag.set(&mut target, is_enabled);
        }
    }
    target
}

/// All features are enabled by default, so a list that starts with a `NAME` disables the others.
pub fn resolve_features(switches: &[Switch]) -> Features {
    let default = switches.first().is_none_or(|first| !first.is_enabled);
    Feature::list_all()
        .filter(|feature| !find_setting(switches.iter(), feature.name()).unwrap_or(default))
        .fold(Features::ALL, Features::without)
}
