//! The large blobs that were read last. Several rules read each changed file.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::objects::ObjectId;

/// A smaller blob is quickly inflated again.
const LEAST_BYTES: usize = 16 << 10;
const ROOM: usize = 2 << 20;

/// The newest first.
#[derive(Default)]
pub struct Recent(Mutex<VecDeque<(ObjectId, Arc<[u8]>)>>);

impl Recent {
    pub fn get(&self, id: ObjectId) -> Option<Arc<[u8]>> {
        let all = self.0.lock().unwrap();
        Some(all.iter().find(|it| it.0 == id)?.1.clone())
    }

    pub fn keep(&self, id: ObjectId, bytes: &Arc<[u8]>) {
        if !(LEAST_BYTES..ROOM).contains(&bytes.len()) {
            return;
        }
        let (mut all, mut held) = (self.0.lock().unwrap(), 0);
        all.push_front((id, bytes.clone()));
        all.retain(|(_, bytes)| {
            held += bytes.len();
            held <= ROOM
        });
    }
}
