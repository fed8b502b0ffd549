mod elementwise;
mod reduction;

type Call = fn(&[Vec<f64>]) -> Vec<f64>;
type Operation = (&'static str, Call);

pub fn find(op: &str) -> Option<Call> {
    let mut operations = elementwise::OPERATIONS.iter().chain(reduction::OPERATIONS);
    operations
        .find(|(name, _)| *name == op)
        .map(|found| found.1)
}
