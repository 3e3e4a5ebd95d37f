//! The schemas that are compiled in. `scripts/make-schemas` makes the files.

use super::file::SchemaFile;

pub const FILES: &[&[u8]] = &[
    include_bytes!("../../../schemas/hashicorp+archive.schema"),
    include_bytes!("../../../schemas/hashicorp+aws.schema"),
    include_bytes!("../../../schemas/hashicorp+azuread.schema"),
    include_bytes!("../../../schemas/hashicorp+azurerm.schema"),
    include_bytes!("../../../schemas/hashicorp+google.schema"),
    include_bytes!("../../../schemas/hashicorp+kubernetes.schema"),
    include_bytes!("../../../schemas/hashicorp+local.schema"),
    include_bytes!("../../../schemas/hashicorp+null.schema"),
    include_bytes!("../../../schemas/hashicorp+random.schema"),
    include_bytes!("../../../schemas/hashicorp+time.schema"),
    include_bytes!("../../../schemas/hashicorp+tls.schema"),
    include_bytes!("../../../schemas/terraform.io+builtin+terraform.schema"),
];

/// Their checksums are left to a test, so that a run touches only the pages that it needs.
pub fn files() -> impl Iterator<Item = SchemaFile> {
    FILES.iter().filter_map(|bytes| SchemaFile::read_unchecked((*bytes).into()).ok())
}
