import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.Security;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.its.ETSIEncryptedData;
import org.bouncycastle.its.ETSIRecipientID;
import org.bouncycastle.its.jcajce.JcaETSIDataDecryptor;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.oer.Element;
import org.bouncycastle.oer.OEREncoder;
import org.bouncycastle.oer.OERInputStream;
import org.bouncycastle.oer.its.etsi102941.EtsiTs102941Data;
import org.bouncycastle.oer.its.etsi102941.EtsiTs102941DataContent;
import org.bouncycastle.oer.its.etsi102941.InnerAtRequest;
import org.bouncycastle.oer.its.etsi102941.InnerEcRequest;
import org.bouncycastle.oer.its.ieee1609dot2.Ieee1609Dot2Data;
import org.bouncycastle.oer.its.ieee1609dot2.Opaque;
import org.bouncycastle.oer.its.ieee1609dot2.SignedData;
import org.bouncycastle.oer.its.ieee1609dot2.SignerIdentifier;
import org.bouncycastle.oer.its.template.etsi102941.EtsiTs102941MessagesCa;
import org.bouncycastle.oer.its.template.etsi102941.EtsiTs102941TypesEnrolment;
import org.bouncycastle.oer.its.template.ieee1609dot2.IEEE1609dot2;

/** Opens ETSI TS 102 941 requests. The first argument is a folder with ea.oer, ea.key, aa.oer and aa.key. */
class Requests {
    static final Element SPDU = IEEE1609dot2.Ieee1609Dot2Data.build();
    static Path folder;

    /** Decodes, and checks that encoding gives the same bytes. */
    static ASN1Encodable decode(byte[] bytes, Element type) throws Exception {
        ASN1Encodable value = OERInputStream.parse(bytes, type);
        if (!Arrays.equals(OEREncoder.toByteArray(value, type), bytes)) {
            throw new IllegalStateException("it encodes differently");
        }
        return value;
    }

    static SignedData decrypt(byte[] bytes) throws Exception {
        for (String name : new String[] {"ea", "aa"}) {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(folder.resolve(name + ".oer")));
            var key = new PKCS8EncodedKeySpec(Files.readAllBytes(folder.resolve(name + ".key")));
            var decryptor = JcaETSIDataDecryptor.builder(KeyFactory.getInstance("EC", "BC").generatePrivate(key), hash);
            var id = new ETSIRecipientID(Arrays.copyOfRange(hash, 24, 32));
            for (var recipient : new ETSIEncryptedData(bytes).getRecipients().getMatches(id)) {
                return signed(decode(recipient.getContent(decryptor.provider("BC").build()), SPDU));
            }
        }
        throw new IllegalStateException("it is for neither authority");
    }

    static SignedData signed(ASN1Encodable spdu) {
        return SignedData.getInstance(Ieee1609Dot2Data.getInstance(spdu).getContent().getIeee1609Dot2Content());
    }

    static byte[] payload(SignedData signed) {
        return Opaque.getInstance(signed.getTbsData().getPayload().getData().getContent().getIeee1609Dot2Content()).getContent();
    }

    static String signer(SignedData signed) {
        return signed.getSigner().getChoice() == SignerIdentifier.self ? "self" : "digest";
    }

    public static void main(String[] arguments) throws Exception {
        Security.addProvider(new BouncyCastleProvider());
        folder = Path.of(arguments[0]);
        for (String file : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            SignedData outer = decrypt(Files.readAllBytes(Path.of(file)));
            var content = EtsiTs102941Data.getInstance(decode(payload(outer), EtsiTs102941MessagesCa.EtsiTs102941Data.build())).getContent();
            if (content.getChoice() == EtsiTs102941DataContent.enrolmentRequest) {
                byte[] inner = payload(signed(content.getEtsiTs102941DataContent()));
                InnerEcRequest.getInstance(decode(inner, EtsiTs102941TypesEnrolment.InnerEcRequest.build()));
                System.out.println("enrolment by " + signer(outer));
            } else {
                var request = InnerAtRequest.getInstance(content.getEtsiTs102941DataContent());
                System.out.print("authorization for");
                for (var permission : request.getSharedAtRequest().getRequestedSubjectAttributes().getAppPermissions().getPsidSsps()) {
                    System.out.print(" " + permission.getPsid().getPsid());
                }
                byte[] hidden = OEREncoder.toByteArray(request.getEcSignature().getEcSignature(), SPDU);
                System.out.println(", vouched for by " + signer(decrypt(hidden)));
            }
        }
    }
}
