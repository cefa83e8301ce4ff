//! The simulator, which has the rules of every game.

use std::error::Error;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use prost::Message;
use tonic::client::Grpc;
use tonic::transport::{Channel, Endpoint};

use crate::stream::{RUNTIME, WELCOME, with_token};
use crate::v1::{ApplyRequest, ApplyResponse, PlayOutRequest, PlayOutResponse};
use crate::v1::{ExpandRequest, ExpandResponse, Expansion};
use crate::v1::{SampleRequest, SampleResponse};
use crate::{Outcome, PlayOutOptions, Position, Turn};

static STARTED: AtomicBool = AtomicBool::new(false);

/// Says whether each turn must come with the game's history, which the simulator needs.
pub fn is_started() -> bool {
    STARTED.load(Ordering::Relaxed)
}

/// Plays games on by the real rules, from what a turn shows. Its methods panic, with the reason,
/// if a request cannot be met.
pub struct Simulator {
    channel: Channel,
    token: String,
    /// The process ends when its input is dropped.
    _child: Child,
}

impl Simulator {
    /// Starts the simulator as a child of this process. Call it before `run`.
    pub fn start() -> Self {
        STARTED.store(true, Ordering::Relaxed);
        Self::spawn().unwrap_or_else(|error| panic!("the simulator failed: {error}"))
    }

    fn spawn() -> Result<Self, Box<dyn Error>> {
        let python = std::env::var("CROUPIER_PYTHON").unwrap_or("python3".into());
        let mut child = Command::new(python)
            .args(["-P", "-m", "tournaments.simulator"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut line = String::new();
        BufReader::new(child.stdout.take().ok_or("it has no output")?).read_line(&mut line)?;
        let (address, token) = line.trim().split_once(' ').ok_or("it did not start")?;
        let endpoint = Endpoint::from_shared(format!("http://{address}"))?;
        let channel = RUNTIME.block_on(endpoint.connect())?;
        Ok(Self {
            channel,
            token: token.into(),
            _child: child,
        })
    }

    /// Plays moves out to the end of the game, in many guesses at the hidden cards.
    pub fn play_out(&self, turn: &Turn, options: PlayOutOptions) -> Vec<Outcome> {
        let (welcome, turn, options) = (WELCOME.get().cloned(), Some(turn.clone()), Some(options));
        let request = PlayOutRequest {
            welcome,
            turn,
            options,
        };
        self.call::<PlayOutResponse>("PlayOut", request).outcomes
    }

    /// Returns the game at this turn, with the hidden cards dealt as they could be.
    pub fn sample(&self, turn: &Turn, seed: u32) -> Position {
        let (welcome, turn) = (WELCOME.get().cloned(), Some(turn.clone()));
        let response: SampleResponse = self.call(
            "Sample",
            SampleRequest {
                welcome,
                turn,
                seed,
            },
        );
        response.position.unwrap_or_default()
    }

    /// Returns the position after the moves with these texts.
    pub fn apply(&self, position: &Position, moves: &[&str]) -> Position {
        let (position, moves) = (position.id, moves.iter().map(|&text| text.into()).collect());
        let response: ApplyResponse = self.call("Apply", ApplyRequest { position, moves });
        response.position.unwrap_or_default()
    }

    /// Tries the moves of many positions in one call.
    pub fn expand(&self, request: ExpandRequest) -> Vec<Expansion> {
        self.call::<ExpandResponse>("Expand", request).expansions
    }

    fn call<R: Message + Default + 'static>(
        &self,
        method: &str,
        request: impl Message + 'static,
    ) -> R {
        let response: Result<R, Box<dyn Error>> = RUNTIME.block_on(async {
            let mut grpc = Grpc::new(self.channel.clone());
            grpc.ready().await?;
            let path = format!("/croupier.v1.Simulator/{method}").parse()?;
            let (request, codec) = (
                with_token(request, &self.token)?,
                tonic_prost::ProstCodec::default(),
            );
            Ok(grpc.unary(request, path, codec).await?.into_inner())
        });
        response.unwrap_or_else(|error| panic!("the simulator failed: {error}"))
    }
}
