//! Validates an entry point's subgroup matrices against those that a device supports.

use super::ensure;
use crate::reflection::{EntryPoint, MatrixConfiguration, MatrixRole, SubgroupMatrix};
use crate::{Error, Stage};

/// The subgroup matrices that a device supports. The default is none.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MatrixSupport {
    /// Each `VkCooperativeMatrixPropertiesKHR` that has subgroup scope and does not saturate, or
    /// each `GPUSubgroupMatrixConfig`.
    pub configurations: Vec<MatrixConfiguration>,
    /// `maxSubgroupSize`
    pub max_subgroup_size: u32,
}

impl MatrixSupport {
    /// Describes a device.
    pub const fn new(configurations: Vec<MatrixConfiguration>, max_subgroup_size: u32) -> Self {
        Self { configurations, max_subgroup_size }
    }

    /// Validates the matrices of `entry_point`, if it has any. A workgroup size that depends on
    /// overrides is checked only in a pipeline's reflection.
    ///
    /// # Errors
    /// If a type or a multiplication is in no configuration, or a subgroup can be incomplete.
    pub fn validate_entry_point(&self, entry_point: &EntryPoint) -> Result<(), Error> {
        let EntryPoint { name, stage, subgroup_matrices, matrix_multiplications, .. } = entry_point;
        if subgroup_matrices.is_empty() {
            return Ok(());
        }
        // VUID-RuntimeSpirv-cooperativeMatrixSupportedStages-08985
        ensure!(
            *stage == Stage::Compute,
            "`{name}` is a {stage} entry point, but only the compute stage has subgroup matrices"
        );
        // VUID-RuntimeSpirv-OpTypeCooperativeMatrixKHR-10163
        for matrix @ SubgroupMatrix { role, component, rows, columns } in subgroup_matrices {
            ensure!(
                self.configurations.iter().any(|supported| has_operand(supported, matrix)),
                "`{name}` uses a {role} matrix of {rows} rows and {columns} columns of \
                 `{component}`, but the device supports {}",
                self.format_configurations()
            );
        }
        // VUID-RuntimeSpirv-OpCooperativeMatrixMulAddKHR-10060
        for multiplication in matrix_multiplications {
            ensure!(
                self.configurations.contains(multiplication),
                "`{name}` has a matrix multiplication of {}, but the device supports {}",
                format_configuration(multiplication),
                self.format_configurations()
            );
        }
        // VUID-VkPipelineShaderStageCreateInfo-module-08987
        if let Some([width, _, _]) = entry_point.workgroup_size {
            let subgroup_size = entry_point.subgroup_size.unwrap_or(self.max_subgroup_size);
            ensure!(
                width.is_multiple_of(subgroup_size),
                "`{name}` uses subgroup matrices, so its workgroup size in x must be a multiple \
                 of the subgroup size {subgroup_size}, but it is {width}"
            );
        }
        Ok(())
    }

    fn format_configurations(&self) -> String {
        if self.configurations.is_empty() {
            return "no subgroup matrices".into();
        }
        let configurations: Vec<_> = self.configurations.iter().map(format_configuration).collect();
        format!("only these (MxNxK): {}", configurations.join(", "))
    }
}

fn has_operand(configuration: &MatrixConfiguration, matrix: &SubgroupMatrix) -> bool {
    let &MatrixConfiguration { component, result_component, m, n, k } = configuration;
    let operand = match matrix.role {
        MatrixRole::Left => (component, m, k),
        MatrixRole::Right => (component, k, n),
        MatrixRole::Result => (result_component, m, n),
    };
    operand == (matrix.component, matrix.rows, matrix.columns)
}

fn format_configuration(configuration: &MatrixConfiguration) -> String {
    let MatrixConfiguration { component, result_component, m, n, k } = configuration;
    format!("{m}x{n}x{k} `{component}` to `{result_component}`")
}
