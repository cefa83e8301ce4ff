//! The stream to the referee, as blocking calls.

use std::error::Error;
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Request, Streaming, client::Grpc, transport::Endpoint};

use crate::v1::{Answer, Answers, Batch, Hello, PlayRequest, PlayResponse, Welcome};
use crate::v1::{play_request, play_response};

/// Connections have a thread of their own, so that answers leave while the bot thinks.
pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build();
    runtime.expect("a thread for the stream")
});

/// What the referee said when this process joined it. It is unset in a unit test.
pub static WELCOME: OnceLock<Welcome> = OnceLock::new();

#[derive(Clone)]
pub struct Outbox(UnboundedSender<PlayRequest>);

impl Outbox {
    /// Ignores an error, because `next_batch` then ends.
    pub fn send(&self, answers: Vec<Answer>) {
        let body = Some(play_request::Body::Answers(Answers { answers }));
        let _ = self.0.send(PlayRequest { body });
    }
}

pub struct Stream {
    pub outbox: Outbox,
    pub welcome: &'static Welcome,
    responses: Streaming<PlayResponse>,
}

impl Stream {
    /// Connects to the referee named by the environment, or exits saying why not.
    pub fn join(hello: Hello) -> Self {
        RUNTIME.block_on(open(hello)).unwrap_or_else(|error| {
            eprintln!("cannot join the referee: {error}");
            std::process::exit(1)
        })
    }

    /// Returns the next batch, or `None` once the referee has gone away.
    pub fn next_batch(&mut self) -> Option<Batch> {
        loop {
            let response = RUNTIME.block_on(self.responses.message()).ok()??;
            if let Some(play_response::Body::Batch(batch)) = response.body {
                return Some(batch);
            }
        }
    }
}

pub fn with_token<T>(message: T, token: &str) -> Result<Request<T>, Box<dyn Error>> {
    let mut request = Request::new(message);
    let bearer = format!("Bearer {token}").parse()?;
    request.metadata_mut().insert("authorization", bearer);
    Ok(request)
}

async fn open(hello: Hello) -> Result<Stream, Box<dyn Error>> {
    let unset = "CROUPIER_ADDRESS and CROUPIER_TOKEN are not set: try `croupier play`";
    let mut address = std::env::var("CROUPIER_ADDRESS").or(Err(unset))?;
    let token = std::env::var("CROUPIER_TOKEN").or(Err(unset))?;
    if !address.starts_with("unix:") {
        address.insert_str(0, "http://");
    }
    let mut endpoint = Endpoint::from_shared(address)?;
    // Pings notice a connection that has died in silence, as when a laptop sleeps.
    if std::env::var("CROUPIER_KEEPALIVE").as_deref() != Ok("0") {
        endpoint = endpoint
            .http2_keep_alive_interval(Duration::from_secs(10))
            .keep_alive_timeout(Duration::from_secs(20))
            .keep_alive_while_idle(true);
    }
    let channel = endpoint.connect().await?;
    let mut grpc = Grpc::new(channel).max_decoding_message_size(64 << 20);
    grpc.ready().await?;

    let (outbox, requests) = unbounded_channel();
    let body = Some(play_request::Body::Hello(hello));
    outbox.send(PlayRequest { body })?;
    let request = with_token(UnboundedReceiverStream::new(requests), &token)?;
    let method = "/croupier.v1.Referee/Play".parse()?;
    let codec = tonic_prost::ProstCodec::<PlayRequest, PlayResponse>::default();
    let mut responses = grpc.streaming(request, method, codec).await?.into_inner();
    match responses.message().await?.and_then(|first| first.body) {
        Some(play_response::Body::Welcome(welcome)) => Ok(Stream {
            outbox: Outbox(outbox),
            welcome: WELCOME.get_or_init(|| welcome),
            responses,
        }),
        _ => Err("it sent no welcome".into()),
    }
}
