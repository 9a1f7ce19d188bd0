"""Mail entrances (SMTP, LMTP, milter, Maildir) and the workers behind them."""
