pub const OPERATIONS: &[super::Operation] = &[("sum", |x| vec![tenferro_cpu::sum(&x[0])])];
