//! One row of the tables.

use super::behaviour::Behaviour;
use super::c_types::CType;
use super::parameter::Parameter;

pub(super) struct Row {
    pub(super) name: &'static str,
    pub(super) parameter_names: &'static str,
    pub(super) parameters: &'static [Parameter],
    pub(super) result: CType,
    pub(super) behaviour: Behaviour,
    pub(super) description: &'static str,
}

/// `name, (parameter: KIND, …; ...) -> RESULT, BEHAVIOUR, description`, as a constant.
macro_rules! row {
    ($name:expr, ($($parameter:ident: $kind:expr),* $(; $dots:tt)?) -> $result:expr, $behaviour:expr, $text:expr) => {
        &const {
            Row {
                name: $name,
                parameter_names: concat!(stringify!($($parameter),*) $(, ", ", stringify!($dots))?),
                parameters: &const { [$(Parameter { name: stringify!($parameter), ..$kind }),*] },
                result: $result.ty,
                behaviour: $behaviour,
                description: $text,
            }
        }
    };
}

pub(super) use row;
