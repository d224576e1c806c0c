import { useQuery } from "@tanstack/react-query";
import { QrCode } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { answer, api, problemOf } from "../api/client";
import { useAction } from "../api/queries";
import type { Pairing } from "../api/schema";
import { clock } from "../lib/format";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { FormError } from "../ui/States";
import { toast } from "../ui/toasts";
import { configChanged } from "./config";
import { Entry } from "./Entry";
import styles from "./Pairing.module.css";

/** The light border that a camera needs, in modules. */
const QUIET = 4;

export function PairEntry(): ReactNode {
  const [terminal, setTerminal] = useState(false);
  const begin = useAction(() => answer(api.POST("/v1/pairings", { body: { terminal } })));
  return (
    <Entry
      name="Pair a phone"
      detail={
        <label className="row">
          <input
            type="checkbox"
            checked={terminal}
            onChange={(event) => setTerminal(event.target.checked)}
          />
          Let it do all that a terminal can: shells, full access and settings
        </label>
      }
    >
      <Button icon={QrCode} disabled={begin.isPending} onClick={() => begin.mutate()}>
        Show a code
      </Button>
      {begin.data && <Offer pairing={begin.data} onRenew={begin.mutate} onClose={begin.reset} />}
    </Entry>
  );
}

interface OfferProps {
  pairing: Pairing;
  onRenew: () => void;
  onClose: () => void;
}

function Offer({ pairing, onRenew, onClose }: OfferProps): ReactNode {
  const { id, code, url, qr, expires, remote } = pairing;
  const params = { path: { pairing: id } };
  // The answer comes when the pairing ends.
  const { data: end, error } = useQuery({
    queryKey: ["pairing", id],
    queryFn: ({ signal }) => answer(api.GET("/v1/pairings/{pairing}", { params, signal })),
    retry: (_, error) => problemOf(error).code === "unavailable",
    staleTime: "static",
  });

  useEffect(() => {
    if (end?.state !== "paired") return;
    toast(`${end.device.name} is paired.`);
    void configChanged();
    onClose();
  }, [end, onClose]);

  function withdraw(): void {
    // If this fails, it expires by itself.
    api.DELETE("/v1/pairings/{pairing}", { params }).catch(() => {});
    onClose();
  }

  return (
    <Dialog title="Pair a phone" onClose={withdraw}>
      <div className={`stack ${styles.offer}`}>
        {end || error ? (
          <>
            {error ? <FormError error={error} /> : <p>This code can no longer be used.</p>}
            <Button variant="primary" onClick={() => onRenew()}>
              Show a new code
            </Button>
          </>
        ) : (
          <>
            {remote ? (
              <Qr rows={qr} />
            ) : (
              <p className="small toned" data-tone="warn">
                No phone can reach Loom until the tailnet is on. A browser on this computer can.
              </p>
            )}
            <p className="muted verbatim">
              {remote ? "Scan this with the phone's camera, or open" : "Open"} <code>{url}</code>{" "}
              and type
            </p>
            <output aria-label="Pairing code" className={styles.code}>
              {code}
            </output>
            <p className="small muted">It works once, until {clock(expires)}.</p>
          </>
        )}
      </div>
    </Dialog>
  );
}

/** Dark on white in either theme, since not every camera reads the reverse. */
function Qr({ rows }: { rows: string[] }): ReactNode {
  const side = rows.length + 2 * QUIET;
  const modules = rows.flatMap((row, y) =>
    [...row].map((module, x) => (module === "1" ? `M${x + QUIET} ${y + QUIET}h1v1h-1z` : "")),
  );
  return (
    <svg role="img" aria-label="QR code" className={styles.qr} viewBox={`0 0 ${side} ${side}`}>
      <path d={modules.join("")} />
    </svg>
  );
}
