//! What this server tells the telnet options about itself.

use super::options::Server;
use crate::host::Host;

const MSSP_NAME: u8 = 1;
const MSSP_VALUE: u8 = 2;

impl Server for Host {
    fn compresses(&self) -> bool {
        self.config.telnet.compress
    }

    fn status(&self) -> Vec<u8> {
        let flag = |on: bool| u8::from(on).to_string();
        let facts = [
            ("NAME", self.config.world.name.clone()),
            ("PLAYERS", self.engine.statistics().players.to_string()),
            ("UPTIME", self.started_unix_seconds.to_string()),
            ("CODEBASE", format!("oxlair {}", env!("CARGO_PKG_VERSION"))),
            ("FAMILY", "MOO".into()),
            ("CHARSET", "UTF-8".into()),
            ("ANSI", flag(true)),
            ("UTF-8", flag(true)),
            ("GMCP", flag(true)),
            ("MCCP", flag(self.compresses())),
        ];
        let mut data = Vec::new();
        for (name, value) in facts {
            data.push(MSSP_NAME);
            data.extend(name.bytes());
            data.push(MSSP_VALUE);
            data.extend(value.bytes().filter(|byte| !byte.is_ascii_control()));
        }
        data
    }
}
