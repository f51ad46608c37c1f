use std::io;

pub trait Store {
    fn load(&self) -> impl Future<Output = io::Result<()>>;
}
