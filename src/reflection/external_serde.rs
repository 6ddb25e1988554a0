//! Serialization of the external texture options, whose crate does not depend on `serde`.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub mod layout {
    use super::*;
    use crate::ExternalTextureLayout as Layout;

    pub fn serialize<S: Serializer>(layout: &Layout, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(layout.size())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Layout, D::Error> {
        let size = u32::deserialize(deserializer)?;
        let layout = Layout::ALL.iter().copied().find(|layout| layout.size() == size);
        layout.ok_or_else(|| Error::custom(format!("unknown external texture `layout` {size}")))
    }
}

pub mod planes {
    use super::*;
    use crate::ExternalPlanes as Planes;

    pub fn serialize<S: Serializer>(planes: &Planes, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(planes.name())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Planes, D::Error> {
        let name = String::deserialize(deserializer)?;
        Planes::from_name(&name)
            .ok_or_else(|| Error::custom(format!("unknown external texture `planes` {name:?}")))
    }
}
