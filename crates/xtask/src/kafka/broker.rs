//! One Kafka broker on loopback, and kcat as the client that feeds and reads it.

use std::fs;
use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::Result;

use crate::service::{Process, free_address, wait_until};
use crate::{maven, output};

const JARS: &str = "target/kafka/4.4.0";
const CLUSTER_ID: &str = "d2F5c2VhbC10ZXN0LW9ubA";
pub(crate) const PARTITIONS: usize = 4;
/// Of the user `wayseal`, and of a key that is made for one run.
pub(super) const PASSWORD: &str = "for-tests-only";

pub(crate) struct Broker {
    pub(super) process: Process,
    address: SocketAddr,
    /// It asks for TLS and a password.
    pub(super) secure_address: SocketAddr,
    /// It has the logs, and the broker's certificate as `broker.pem`.
    pub(crate) folder: PathBuf,
}

fn java(class: &str) -> Command {
    let mut command = Command::new("java");
    command.args(["-Xmx512m", "-XX:+UseSerialGC", "-cp", &format!("{JARS}/*"), class]);
    command
}

impl Broker {
    /// It starts empty, and makes each topic that is written to.
    pub(crate) fn start() -> Result<Self> {
        let folder = PathBuf::from("target/kafka/run");
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        maven::fetch(JARS, &[["org.apache.kafka", "kafka_2.13", "4.4.0"]])?;
        for step in [
            "-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1",
            "-exportcert -rfc -file broker.pem",
        ] {
            let store = ["-keystore", "broker.p12", "-storepass", PASSWORD, "-alias", "broker"];
            output(Command::new("keytool").args(step.split(' ')).args(store).current_dir(&folder))?;
        }
        let [address, secure_address, controller] =
            [free_address()?, free_address()?, free_address()?];
        let listeners = format!("PLAINTEXT://{address},SASL_SSL://{secure_address}");
        let place = folder.display();
        let properties = folder.join("server.properties");
        let text = format!(
            "process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@{controller}
            controller.listener.names=CONTROLLER
            listeners={listeners},CONTROLLER://{controller}
            advertised.listeners={listeners}
            listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
            ssl.keystore.location={place}/broker.p12
            ssl.keystore.password={PASSWORD}
            sasl.enabled.mechanisms=PLAIN
            listener.name.sasl_ssl.plain.sasl.jaas.config=\
                org.apache.kafka.common.security.plain.PlainLoginModule required user_wayseal=\"{PASSWORD}\";
            log.dirs={place}/data
            num.partitions={PARTITIONS}
            offsets.topic.num.partitions=1
            offsets.topic.replication.factor=1
            transaction.state.log.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            group.initial.rebalance.delay.ms=0"
        );
        fs::write(&properties, text)?;
        output(
            java("kafka.tools.StorageTool")
                .args(["format", "-t", CLUSTER_ID, "-c"])
                .arg(&properties),
        )?;
        let mut server = java("kafka.Kafka");
        server.arg(properties);
        let process = Process::start(server, &folder.join("broker.log"))?;
        let mut broker = Self { process, address, secure_address, folder };
        broker.wait_until_up().map(|()| broker)
    }

    pub(super) fn wait_until_up(&mut self) -> Result<()> {
        wait_until("the broker listens", || {
            self.process.check_running().map(|()| TcpStream::connect(self.address).is_ok())
        })
    }

    pub(crate) fn url(&self, topic: &str) -> String {
        format!("kafka://{}/{topic}", self.address)
    }

    fn kcat(&self, topic: &str, arguments: &str) -> Command {
        let mut command = Command::new("kcat");
        command.args(["-b", &self.address.to_string(), "-t", topic]).args(arguments.split(' '));
        command
    }

    pub(crate) fn create(&self, topics: &[&str]) -> Result<()> {
        let listed = format!("with {PARTITIONS} partitions");
        topics.iter().try_for_each(|topic| {
            wait_until("a topic exists", || {
                Ok(output(&mut self.kcat(topic, "-L -m 60"))?.contains(&listed))
            })
        })
    }

    /// It writes each piece of its standard input as a record, without a key and in zstd, as the
    /// pipeline does. It outlasts the broker.
    pub(crate) fn producer(&self, topic: &str, delimiter: &str) -> Result<Process> {
        let options = "-P -E -X compression.type=zstd -X enable.idempotence=true \
            -X sticky.partitioning.linger.ms=0 -X reconnect.backoff.max.ms=500 \
            -X queue.buffering.max.messages=2000000";
        let mut command = self.kcat(topic, options);
        command.args(["-D", delimiter]).stdin(Stdio::piped());
        Process::start(command, &self.folder.join(format!("{topic}.log")))
    }

    /// A line of `PARTITION OFFSET KEY VALUE` for each committed record.
    pub(super) fn read(&self, topic: &str) -> Result<String> {
        output(
            self.kcat(topic, "-C -e -q -X isolation.level=read_committed -f").arg("%p %o %k %s\n"),
        )
    }
}
