pub const OPERATIONS: &[super::Operation] = &[("add", |x| tenferro_cpu::add(&x[0], &x[1]))];
