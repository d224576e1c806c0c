//! Calls about the user's other devices, and how they reach the daemon.

use loompad_protocol::{
    Attention, Device, DeviceId, DeviceToken, NewDevice, NewPairing, Pairing, PairingEnd,
    PairingId, Push, Tailnet, TailnetSwitch,
};

use crate::transport::segment;
use crate::{Client, Feed, Result};

/// Tells the daemon which chat a person is looking at, so that it holds that chat's pushes back.
/// Dropping it ends the look.
pub struct Lookout(Feed<()>);

impl Client {
    /// Has the daemon look at Tailscale first, if that is switched on.
    pub async fn tailnet(&self) -> Result<Tailnet> {
        self.socket.get("/v1/tailnet").await
    }

    pub async fn switch_tailnet(&self, on: bool) -> Result<Tailnet> {
        self.socket.put("/v1/tailnet", &TailnetSwitch { on }).await
    }

    pub async fn devices(&self) -> Result<Vec<Device>> {
        self.socket.get("/v1/devices").await
    }

    pub async fn add_device(&self, device: &NewDevice) -> Result<DeviceToken> {
        self.socket.post("/v1/devices", device).await
    }

    /// Its token stops working, its open streams close and it gets no more pushes.
    pub async fn revoke_device(&self, id: &DeviceId) -> Result<Device> {
        self.socket.delete(&format!("/v1/devices/{}", segment(id.as_str()))).await
    }

    /// Returns once the device's push service has taken a test push.
    pub async fn ping_device(&self, id: &DeviceId) -> Result<()> {
        self.socket.post(&format!("/v1/devices/{}/ping", segment(id.as_str())), &()).await
    }

    /// The daemon shows no desktop notification itself until this is dropped.
    pub async fn desktop_alerts(&self) -> Result<Feed<Push>> {
        Feed::open(&self.socket, "/v1/desktop-alerts", &()).await
    }

    /// Lets one device sign in, for a short time.
    pub async fn pair(&self, terms: &NewPairing) -> Result<Pairing> {
        self.socket.post("/v1/pairings", terms).await
    }

    /// Waits for the pairing to end.
    pub async fn pairing_end(&self, id: &PairingId) -> Result<PairingEnd> {
        self.socket.get(&format!("/v1/pairings/{id}")).await
    }

    pub async fn withdraw_pairing(&self, id: &PairingId) -> Result<()> {
        self.socket.delete(&format!("/v1/pairings/{id}")).await
    }

    pub async fn lookout(&self) -> Result<Lookout> {
        Feed::open(&self.socket, "/v1/presence", &()).await.map(Lookout)
    }
}

impl Lookout {
    pub async fn report(&mut self, attention: &Attention) -> Result<()> {
        self.0.send(attention).await
    }
}
