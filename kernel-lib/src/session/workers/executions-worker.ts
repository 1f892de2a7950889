import { serve } from "../../system/worker-port";
import { ExecutionsService } from "./executions-service";

serve(new ExecutionsService());
